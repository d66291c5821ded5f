"""The writing support of a fragment or page."""
