"""Requests over HTTP: bounded in size and time, tried again after passing faults, and paced."""
