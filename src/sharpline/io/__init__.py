"""Reading captures and writing files."""
