"""Resumable runs: the store, and one runner for local processes and Dask."""

PAGE_SECONDS = 600.0
"""How long a page may take by default: a large cube on a slow share fits."""
