"""The estimators, one file per family. `registry` lists them by name."""
