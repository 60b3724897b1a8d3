"""The types that all stages share. Nothing here imports another part of the package."""
