"""What a codicologist records of a leaf: laid lines, chain lines and the spacing of the writing."""
