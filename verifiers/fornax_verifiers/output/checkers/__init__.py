"""Compilers, linters, type checkers and formatters, by language."""
