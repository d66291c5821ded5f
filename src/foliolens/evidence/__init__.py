"""The evidence that each analysis gives with a finding. Coordinates are those of `Finding.box`."""
