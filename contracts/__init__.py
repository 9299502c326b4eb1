"""Contract presets and take-home packets, shipped as package data."""
