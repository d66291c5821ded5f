"""Libraries' packages of scans with their METS and ALTO."""
