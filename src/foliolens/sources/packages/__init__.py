"""How libraries package their scans: METS with ALTO, NDNP batches and Internet Archive downloads."""
