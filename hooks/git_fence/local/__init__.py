"""Checks in a clone, and the hooks that run them."""
