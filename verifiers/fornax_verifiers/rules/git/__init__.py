"""The rules for git claims."""
