"""Questions that the rules ask of the ledger: which run, what it covers, and what came after it."""
