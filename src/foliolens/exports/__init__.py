"""A run written out, one module a format."""
