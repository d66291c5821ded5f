"""Packages that a METS file holds together: NDNP's issues, and those of most national libraries."""
