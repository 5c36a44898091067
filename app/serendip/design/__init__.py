"""What a study asks, shows and plans to test, as validated, immutable values."""
