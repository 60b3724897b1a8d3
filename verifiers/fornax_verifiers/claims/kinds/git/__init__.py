"""Claims about git and its host."""
