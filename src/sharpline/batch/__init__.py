"""Running a method over a caller's array: reading it in pieces, in parallel, and putting the answers together."""
