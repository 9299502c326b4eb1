"""One thin module per command, each with `main(argv) -> int`."""
