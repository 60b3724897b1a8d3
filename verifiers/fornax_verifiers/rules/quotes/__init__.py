"""The rules for quote claims."""
