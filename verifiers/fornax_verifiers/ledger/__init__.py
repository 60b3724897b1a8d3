"""Events folded into facts, ordered by when they happened."""
