"""Finds and tails the agents' records, and turns them into events."""
