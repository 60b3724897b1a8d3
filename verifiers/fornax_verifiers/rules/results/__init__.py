"""The rules for tests and check claims."""
