"""Accuracy and speed, beside the peers. `python -m benchmarks` runs them all."""
