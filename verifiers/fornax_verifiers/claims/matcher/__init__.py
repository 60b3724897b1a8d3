"""A matcher of token patterns. It knows no word of any language."""
