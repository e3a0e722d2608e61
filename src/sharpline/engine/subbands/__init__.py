"""Long records, cut by frequency into problems for the same search."""
