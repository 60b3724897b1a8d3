"""Prose to claims, in stages: blocks, clauses, mood, then one reader for each kind."""
