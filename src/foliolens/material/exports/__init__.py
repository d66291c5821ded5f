"""Files that only the material analysis writes."""
