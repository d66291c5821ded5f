"""The recipe for verse-reader.npz: the line recogniser and its model of spelling."""
