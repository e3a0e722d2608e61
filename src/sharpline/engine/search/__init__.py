"""Finding the explanation with the best score."""
