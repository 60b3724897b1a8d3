"""Test runners, by language."""
