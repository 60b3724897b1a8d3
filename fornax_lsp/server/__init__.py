"""The language server, and the only importer of pygls."""
