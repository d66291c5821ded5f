"""Resumable runs: the store, and one runner for local processes and Dask."""
