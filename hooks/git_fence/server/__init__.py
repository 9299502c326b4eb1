"""The pre-receive guard of a bare repository."""
