"""Tells a value that could be a secret from one that a person can read: a word, a test's name, a path, a version."""

import re

_READABLE = (
    r"(?:tests?[_/]|Test[A-Z_]|\w{1,12}://|[A-Za-z]:[/\\]|--?[A-Za-z]|@|#\d)"  # A test, address, option or package.
    r"|.*(?: |::|\w\(|\w\[|\$\{|\.[a-z]{1,5}(?::\d+){0,2}$|[-@=:v]\d+\.\d|\d\.\d+\.\d)"  # Code, file, version.
    r"|[\d_.,:/+TZ-]+[a-zA-Z%]{0,7}$"  # A number, a date or an amount.
    r"|(?i:sha|md|blake|argon|pbkdf|base|utf|oauth|aes|rsa|[ehrp]s|ed|x|u?int|bytes|python)-?\d{1,5}(?:[a-z]{0,2}$|[-:_])"
)
_HASH = r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def is_opaque(value: str) -> bool:
    """Whether it mixes letters with digits or signs as no word does. Enough where a name points straight at it."""
    if len(value) < 6 or not value.isascii() or re.match(_READABLE, value):
        return False
    if is_random(value):
        return True
    return "/" not in value and bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#%^&*]\w", value))


def is_random(value: str) -> bool:
    """Whether some stretch of it falls into pieces too short to be words."""
    if len(value) < 10 or not value.isascii() or re.match(_READABLE, value):
        return False
    for stretch in re.findall(r"[A-Za-z0-9]{8,}", value):
        numbers = len(re.findall(r"\d+", stretch))
        pieces = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", stretch))
        if numbers >= 3 or (pieces >= 4 and len(stretch) <= (4 if numbers > 1 else 3) * pieces):
            return True
    return False


def is_like_a_hash(value: str) -> bool:
    """As a commit, a digest or a UUID is written."""
    return re.fullmatch(_HASH, value) is not None
