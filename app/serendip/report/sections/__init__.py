"""What the report says: each module turns one part of the analysis into blocks of the document."""
