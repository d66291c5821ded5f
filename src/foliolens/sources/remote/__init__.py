"""Pages from the web: IIIF and loc.gov."""
