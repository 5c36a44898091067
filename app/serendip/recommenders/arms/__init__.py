"""One module for each algorithm, behind the interface in `base`."""
