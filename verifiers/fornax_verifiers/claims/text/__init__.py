"""Markdown to tokens: blocks, sentences and mood."""
