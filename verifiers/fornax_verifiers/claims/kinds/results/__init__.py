"""Claims of how a check came out."""
