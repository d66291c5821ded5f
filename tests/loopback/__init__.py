"""Servers on the loopback address that stand in for IIIF and loc.gov, and misbehave on request."""
