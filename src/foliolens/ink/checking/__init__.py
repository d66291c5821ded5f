"""Stage 1: reads the bands, lays them over one another, and notices what went wrong in the capture."""
