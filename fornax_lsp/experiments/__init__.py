"""Runs a check in an isolated copy, with and without some edits, and says whether the result depends on them."""
