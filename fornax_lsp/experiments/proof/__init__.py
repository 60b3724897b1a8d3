"""The proof: for each change, whether the tests hold it, only execute it, or never reach it."""
