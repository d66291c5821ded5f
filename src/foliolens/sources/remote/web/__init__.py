"""Requests over HTTP: bounded, repeated after passing faults, and paced for loc.gov."""
