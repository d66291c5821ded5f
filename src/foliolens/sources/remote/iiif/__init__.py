"""IIIF: pages from manifests and collections, and pixels from image services."""
