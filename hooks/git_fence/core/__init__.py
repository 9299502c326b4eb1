"""The contract, the fences and the verdict. Pure: no I/O."""
