"""Where pages come from. Each source yields small, picklable page references."""
