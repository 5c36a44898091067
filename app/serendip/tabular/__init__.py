"""Reads the tables that researchers have, and writes the ones that their tools want."""
