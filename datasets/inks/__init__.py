"""Simulated ink captures: measured spectra along real strokes on real supports, through random cameras.

The numbers in this package are the prior of the ink model: what kinds of ink, support and camera it expects,
and how often. They are estimates, and were widened until they covered the development captures.
"""
