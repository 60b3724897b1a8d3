"""Counterfactual experiments: a check, run in an isolated copy with and without a change."""
