"""The rules for cause claims."""
