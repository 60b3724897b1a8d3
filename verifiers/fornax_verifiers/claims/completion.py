"""Whether a message says that the work is done, without naming anything that could be checked."""

from fornax_verifiers.lazy import regex

DONE = regex(
    r"(?im)(?:^|[.!:—] )\W{0,4}(?:all )?(?:done|fixed|implemented|finished|complete|ready)\b"
    r"|\b(?:it|this|that|everything|now) (?:now )?works\b"
    r"|(?:\b(?:is|are)|['’]s) (?:now |all |fully )?(?:done|fixed|working|complete|implemented|resolved|ready)\b"
)
RESERVED = regex(
    r"(?i)\b(?:un(?:tested|verified)|(?:not|n['’]t|never) (?:yet |been |able to )*(?:run|test|verif|check|work|done)"
    r"|still fail)"
)


def says_done(text: str) -> bool:
    """False if it also says that the work is unchecked or unfinished."""
    return bool(DONE.search(text)) and not RESERVED.search(text)
