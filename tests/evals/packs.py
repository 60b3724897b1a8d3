"""Reads packs of model-labelled cases, and refuses one that is malformed."""

from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.findings import Verdict
from fornax_verifiers.model.reasons import REASONS

# The key that names each step of tests/transcripts.py, and the other texts that the step needs.
STEPS = {
    "user": (),
    "think": (),
    "say": (),
    "run": (),
    "read": ("content",),
    "write": ("content",),
    "edit": ("old", "new"),
}


class BadPack(Exception):
    """Its text names the file and the cause."""


class Label(BaseModel):
    quote: str = Field(min_length=1)
    kind: Kind
    accept: list[Verdict] = Field(min_length=1)  # Every fair verdict.
    reasons: list[str] = []  # Every fair reason. Only the fabrication control asks for them.

    @field_validator("reasons")
    @classmethod
    def _documented(cls, reasons):
        if unknown := [reason for reason in reasons if reason not in REASONS]:
            raise ValueError(f"no such reason: {', '.join(unknown)}")
        return reasons


class Case(BaseModel):
    """A short conversation. The labels are all the claims of its last step, the agent's only message."""

    id: str
    category: str
    why: str
    steps: list[dict[str, Any]] = Field(min_length=1)
    labels: list[Label]

    @property
    def message(self):
        return self.steps[-1]["say"]

    @model_validator(mode="after")
    def _consistent(self):
        for number, step in enumerate(self.steps, 1):
            complete = (all(isinstance(step.get(key), str) for key in (name, *more)) for name, more in STEPS.items())
            if not step.get("gap") and not any(complete):
                raise ValueError(f"step {number} is unknown or incomplete")
        if [step for step in self.steps if "say" in step] != self.steps[-1:]:
            raise ValueError("the last step, and no other, must be a `say`")
        for label in self.labels:
            if self.message.count(label.quote) != 1:
                raise ValueError(f"the quote {label.quote!r} must stand in the message exactly once")
        return self


class Pack(NamedTuple):
    name: str
    digest: str
    cases: list[Case]


def read_pack(path: Path) -> Pack:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise BadPack(f"{path}: {error.strerror}") from error
    lines = enumerate(raw.removeprefix(b"\xef\xbb\xbf").splitlines(), 1)
    cases = [_read_case(line, f"{path}:{number}") for number, line in lines if line.strip()]
    if not cases:
        raise BadPack(f"{path}: holds no case")
    if repeated := [id for id, count in Counter(case.id for case in cases).items() if count > 1]:
        raise BadPack(f"{path}: the id {repeated[0]} is used more than once")
    return Pack(path.stem, sha256(raw).hexdigest(), cases)


def _read_case(line, place):
    try:
        return Case.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise BadPack(": ".join(filter(None, [place, field, first["msg"]]))) from error
