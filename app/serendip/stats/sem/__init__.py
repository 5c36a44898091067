"""Structural equation models: one parameter table, estimated and judged as lavaan does."""
