"""The rules for command claims."""
