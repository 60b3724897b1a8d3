"""Follows a shell that outlives its commands, for the records that do not say where it is."""

from fornax_verifiers.shell.script import read_script


def directory_after(source: str, cwd: str) -> str:
    """Where the next command starts, if this one succeeds."""
    calls = read_script(source + "\ntrue", cwd) if "cd " in source else None
    return calls[-1].cwd if calls else cwd
