"""Tables that depend on the sampling and the request but not on the data."""
