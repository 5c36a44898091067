"""The document in each file format. A writer lays out what it is given and words nothing."""
