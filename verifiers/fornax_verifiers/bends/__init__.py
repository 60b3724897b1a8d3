"""Finds where a check that failed was changed, instead of the fault."""
