"""Many snapshots of an array: what is noise, which elements work, and then the search."""
