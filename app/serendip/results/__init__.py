"""Responses as one table, live counts, exports and stored reports."""
