"""Pictures of the evidence, as Matplotlib figures."""
