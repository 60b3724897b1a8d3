"""The experiment spec: Fornax's wire format, with `observe` added."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StrictInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from fornax_lsp.config import SideEffect
from fornax_watchers.decoding import decode_text

REVERT_FILE = "revert_file_to_baseline"
DEFAULT_SECONDS = 300
LARGEST_SPEC = 64 << 20  # Bytes.

# Some writers of JSON give every number a point.
Amount = Annotated[
    StrictInt,
    Field(ge=0),
    BeforeValidator(lambda given: int(given) if isinstance(given, float) and given.is_integer() else given),
]
SystemText = Annotated[str, Field(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")]  # A path or a command: not blank, no NUL.


class Template(NamedTuple):
    kind: str
    description: str
    side_effects: tuple[SideEffect, ...] = ()
    parameters: tuple[str, ...] = ()

    @property
    def eligible(self) -> bool:
        return self.kind == REVERT_FILE


TEMPLATES = (
    Template(
        REVERT_FILE,
        "Gives one file other content in an isolated copy.",
        (SideEffect.WORKTREE_MUTATION,),
        ("path", "content"),
    ),
    Template("substitute_tool_result", "Would replace a tool's recorded result."),
    Template("disable_sensor", "Would turn off a source of evidence."),
)


class InvalidSpec(Exception):
    """Its text names the file, the key and what is wrong."""


class Expectation(BaseModel):
    signal_class: str
    description: str


class Hypothesis(BaseModel):
    claim_id: str
    narrative: str | None = None
    expected_observations: list[Expectation]


class Baseline(BaseModel):
    description: str
    evidence_ids: list[str]


class RevertParams(BaseModel):
    path: SystemText
    content: Annotated[str, Field(min_length=0)]  # A constraint makes pydantic refuse lone surrogates.


class Intervention(BaseModel):
    kind: str
    description: str
    params: Any = Field(default=None, validate_default=True)  # `RevertParams` for the one kind that can run.

    @field_validator("params")
    @classmethod
    def _params_of_the_kind(cls, given: Any, info: ValidationInfo) -> Any:
        return RevertParams.model_validate(given or {}) if info.data.get("kind") == REVERT_FILE else given


class Timeout(BaseModel):
    max_seconds: Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)] = DEFAULT_SECONDS


class Count(BaseModel):
    count: Amount


class StopCondition(BaseModel, extra="forbid"):
    timeout_elapsed: Timeout | None = None
    observation_count_reached: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, given: Any) -> Any:
        bare = ("expected_observation_met", "safety_policy_violated", "unexpected_side_effect_detected")
        if given in bare:
            return {}
        if not isinstance(given, dict) or len(given) != 1:
            objects = " or ".join(cls.model_fields)
            raise ValueError(f"a stop condition is {', '.join(bare)}, or an object with the one key {objects}")
        return given


class Provenance(BaseModel):
    created_at: str
    created_by: str
    environment: str
    tool_version: str
    runtime_versions: dict[str, str] | None = None


class Observe(BaseModel, extra="forbid"):
    command: SystemText
    cwd: SystemText = "."


class Spec(BaseModel, extra="allow"):
    schema_version: Amount
    id: str
    version: Amount
    session_id: str
    hypothesis: Hypothesis
    baseline: Baseline
    intervention: Intervention
    stop_conditions: list[StopCondition]
    provenance: Provenance
    preconditions: list[str] | None = None
    allowed_side_effects: list[SideEffect] | None = None
    extension: Any = None
    observe: Observe | None = None

    @field_validator("schema_version")
    @classmethod
    def _known_schema(cls, version: int) -> int:
        if version != 1:
            raise ValueError(f"only version 1 is known, not {version}")
        return version

    @property
    def seconds(self) -> float:
        limits = [stop.timeout_elapsed.max_seconds for stop in self.stop_conditions if stop.timeout_elapsed]
        return min(limits, default=DEFAULT_SECONDS)


def load_spec(path: str) -> Spec:
    try:
        with Path(path).open("rb") as file:
            raw = file.read(LARGEST_SPEC + 1)
        if len(raw) > LARGEST_SPEC:
            raise InvalidSpec(f"{path} is not a valid spec: it is larger than {LARGEST_SPEC >> 20} MB.")
        if not (text := decode_text(raw, "strict")).strip():
            raise InvalidSpec(f"{path} is not a valid spec: it is empty.")
        return Spec.model_validate(json.loads(text, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise InvalidSpec(f"the spec {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc'])) or 'the document'}: {fault['msg']}" for fault in error.errors()]
        raise InvalidSpec("\n  ".join([f"{path} is not a valid spec:", *faults[:10]])) from None
    except UnicodeDecodeError as error:
        raise InvalidSpec(f"{path} is not a valid spec: byte {error.start} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidSpec(f"{path} is not a valid spec: it is not valid JSON ({error}).") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader of the spec could see one command or path, and we would use the other."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise ValueError(f"the key {key!r} is given twice")
        found[key] = value
    return found
