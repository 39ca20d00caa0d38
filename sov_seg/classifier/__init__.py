"""The two layers of random forests."""
