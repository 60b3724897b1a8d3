"""The rules for file claims."""
