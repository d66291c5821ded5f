"""A run written out, one module a format."""

SHARED_FORMATS = ("csv", "jsonl", "parquet", "html", "iiif", "alto", "page", "crops")
DEFAULT_BASE_URL = "http://localhost:8000"
