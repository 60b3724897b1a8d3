"""A copy of a text to search in without regard to case."""


def folded(text: str) -> str:
    """With its ASCII letters in lower case. Unlike `lower`, this is quick on any text and keeps every position."""
    return text.lower() if text.isascii() else text.encode(errors="replace").lower().decode()
