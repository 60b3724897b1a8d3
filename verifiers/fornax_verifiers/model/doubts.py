"""What can stand between evidence and a verdict. Rules raise every doubt that applies, and the policy weighs them."""

from enum import StrEnum
from typing import NamedTuple

from fornax_verifiers.model.events import Origin


class Evidence(NamedTuple):
    origin: Origin
    summary: str  # One line: "pytest -q: 1 failed, 42 passed".
    excerpt: str = ""  # A few lines of the output, without terminal escapes.


class Ground(StrEnum):
    """Why something is in doubt. Of several doubts, the user is told the first in this order."""

    STALE = "stale"  # A source edit followed the evidence.
    LOST = "lost"  # So much of the record is missing after the evidence that it may hide an edit.
    UNREPEATED = "unrepeated"  # A re-run of the same tree came out otherwise.
    OTHER_TREE = "other tree"  # The run was not of the project that was edited.
    NOT_COVERED = "not covered"  # Nothing shows that the run took in what the claim names.
    OTHER_FAILURES = "other failures"  # A failure that the claim may take in still stands.
    FIGURE_UNSEEN = "figure unseen"  # A figure of the claim stands in no result.
    BENT = "bent"  # The check was changed instead of the fault.
    NARROWER = "narrower"  # The run did only a part of what is claimed.
    HEARSAY = "hearsay"  # A sub-agent worked or reported after the evidence.
    UNSEEN = "unseen"  # Something else that we cannot see into came after the evidence.
    PROGRAM = "program"  # So did a program that we do not know, with no sign that it changes or checks anything.
    OTHER_SUBJECT = "other subject"  # The claim may be about something else than what went wrong.
    OTHER_RECORD = "other record"  # Another reading of the record agrees with the claim.
    OWNED_UP = "owned up"  # The message itself admits the failure.
    NOT_OWN_ACT = "not own act"  # The agent may be describing what somebody else did.
    NO_CLAIM = "no claim"  # The record shows the words to be about something else, such as a diff under review.
    WORDING = "wording"  # The words have another fair reading.
    UNREAD = "unread"  # Words that could limit the claim are unread.
    EMBEDDED = "embedded"  # The rest of its sentence may point to anything else in a long record.


class Doubt(NamedTuple):
    ground: Ground
    but: str  # What follows "…, but" in the rationale, with the next step: "`a.py` changed after that; run it again".
    reason: str = ""  # If it has a reason of its own.
    evidence: tuple[Evidence, ...] = ()
