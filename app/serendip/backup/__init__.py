"""Consistent copies of a whole installation, and their restoration."""
