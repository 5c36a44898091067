"""Settings, the database, signing and logs."""
