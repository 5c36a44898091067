"""Long work, queued in one table and claimed with a lease."""
