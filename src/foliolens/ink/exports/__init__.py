"""Export formats that only the ink analysis has."""
