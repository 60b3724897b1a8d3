"""Standing findings and their freshness."""
