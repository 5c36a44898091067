"""A generated shop and two studies to try the product with."""
