"""What an editor may set. None of it can grant a side effect."""

from __future__ import annotations

import os
from typing import Any, Literal

from pydantic import BaseModel, Field, StrictBool, StrictStr, ValidationError

Level = Literal["default", "error", "warning", "information", "hint", "off"]
Code = Literal["contradicted", "review", "unverified", "unavailable", "verified", "stale"]


class Settings(BaseModel, frozen=True):
    max_age_hours: float = Field(168, alias="maxAgeHours", gt=0, strict=True, allow_inf_nan=False)
    extra_folders: tuple[StrictStr, ...] = Field((), alias="extraFolders")
    severity: dict[Code, Level] = {}
    untrusted: StrictBool = False

    def level(self, code: str) -> Level:
        return next((level for named, level in self.severity.items() if named == code.lower()), "default")

    def folders(self, workspaces: list[str]) -> list[str]:
        start = workspaces[0] if workspaces else ""
        return [os.path.join(start, os.path.expanduser(folder)) for folder in self.extra_folders if folder.strip()]


def concerns_us(given: Any) -> bool:
    """Some editors send nothing, or other servers' settings, which must not wipe ours."""
    keys = ("fornax", *(field.alias or name for name, field in Settings.model_fields.items()))
    return isinstance(given, dict) and any(key in given for key in keys)


def read_settings(given: Any) -> tuple[Settings, list[str]]:
    """The settings and what was wrong with them. Each invalid value has its default, and the others stay."""
    given = given.get("fornax", given) if isinstance(given, dict) else given
    if not isinstance(given, dict):
        return Settings.model_validate({}), [] if given in (None, []) else ["The settings must be an object."]
    # Lua writes an empty table as a list.
    values = {key: value for key, value in given.items() if value not in (None, [], {})}
    if isinstance(values.get("severity"), dict):
        values["severity"] = {key.lower(): level for key, level in values["severity"].items()}
    try:
        return Settings.model_validate(values), []
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors():
            key, *inner = error["loc"]
            if key == "severity" and inner:
                values["severity"].pop(inner[0], None)
            elif key == "untrusted":
                values["untrusted"] = True  # In doubt, run nothing.
            else:
                values.pop(key, None)
            name = ".".join(map(str, error["loc"][:2]))
            problems.append(f"The setting {name} cannot be {error['input']!r}. {error['msg']}.")
        return Settings.model_validate(values), problems
