"""The user's `config.toml`: the only file that can grant a side effect."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, StrictBool, ValidationError

from fornax_lsp.project_settings import parse_toml
from fornax_lsp.state_paths import config_file
from fornax_watchers.decoding import decode_text


class SideEffect(StrEnum):
    WORKTREE_MUTATION = "ephemeral_worktree_mutation"
    PROCESS_SPAWN = "process_spawn"
    NETWORK_CALL = "network_call"
    WRITE_OUTSIDE = "filesystem_write_outside_worktree"


class ExperimentTable(BaseModel, frozen=True):
    allowed_side_effects: frozenset[SideEffect] = frozenset({SideEffect.WORKTREE_MUTATION})


class VerifyTable(BaseModel, frozen=True):
    rerun_on_save: StrictBool = False
    prove_after_turn: StrictBool = False


class Config(BaseModel, frozen=True):
    experiment: ExperimentTable = ExperimentTable()
    verify: VerifyTable = VerifyTable()
    problems: tuple[str, ...] = ()  # What was wrong with the file; each such table has its defaults.


Table = TypeVar("Table", bound=BaseModel)


def load_config() -> Config:
    path = Path(config_file())
    try:
        tables = parse_toml(decode_text(path.read_bytes(), "strict"))
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except (OSError, ValueError) as error:
        return Config(problems=(f"{path} cannot be read, so the defaults apply: {error}",))
    problems: list[str] = []

    def table(name: str, model: type[Table]) -> Table:
        given: Any = tables.get(name, {})
        try:
            return model.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join([name, *map(str, first["loc"][:1])])
            problems.append(f"{path}: {key} is {first['input']!r}, so [{name}] has its defaults. {first['msg']}.")
            return model()

    experiment, verify = table("experiment", ExperimentTable), table("verify", VerifyTable)
    return Config(experiment=experiment, verify=verify, problems=tuple(problems))
