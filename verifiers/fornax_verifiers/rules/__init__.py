"""One verifier for each kind of claim."""
