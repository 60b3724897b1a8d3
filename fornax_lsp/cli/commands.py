"""The table of commands, and what is the same for all of them: parsing, Ctrl-C, closed pipes and faults.

A command is a module with `add_arguments(parser)` and `run(args) -> int`. Only the chosen one is imported.
"""

from __future__ import annotations

import argparse
import errno
import gc
import os
import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from fornax_lsp.cli.terminal import Refusal, complain, prepare_streams

COMMANDS = {
    "demo": "watch Fornax catch a false claim in a scratch project",
    "review": "say whether this worktree is ready to merge; exit 1 if something is open",
    "check": "judge the claims in transcripts; exit 1 if one is contradicted",
    "status": "print the worst standing verdict, in one line for a status bar",
    "detail": "show the recent findings, with each turn's receipt",
    "watch": "follow this project's agents and print findings as they come",
    "experiment": "undo an edit in a sandbox and see whether the result depends on it",
    "install": "add the Neovim plugin, or an agent's hooks",
    "uninstall": "take the plugin or the hooks out again",
    "doctor": "show what Fornax can see here, and what to do about each gap",
    "serve": "run the language server on stdio (editors start this)",
    "hook": "record one hook payload from stdin (agents start this)",
}

INTERRUPTED, PIPE_CLOSED = 130, 141  # What a shell reports for SIGINT and SIGPIPE.


def run_command(words: list[str]) -> int:
    prepare_streams()
    try:
        code = _parse_and_run(words)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return INTERRUPTED
    except (Refusal, OSError) as error:
        if _reader_has_left(error):
            _discard_output()
            return PIPE_CLOSED
        complain(str(error))
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 2
    except Exception:
        # Python's own exit code would be 1, which says that a claim is contradicted.
        import traceback

        complain(f"this is a bug in Fornax:\n{traceback.format_exc()}")
        return 2


def _parse_and_run(words: list[str]) -> int:
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="fornax",
        usage="fornax COMMAND [options]",
        description=f"Checks what coding agents claim against what their transcripts record.\n\ncommands:\n{listing}",
        epilog="New here? Try `fornax demo`. Every command takes --help.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if not words or words[0].startswith("-"):
        if parser.parse_args(words).version:
            print(f"fornax {version()}")
            return 0
        parser.print_help(sys.stderr)
        return 2
    name, *rest = words
    if name not in COMMANDS:
        parser.error(_unknown_command(name))
    command = _load(name)
    summary = COMMANDS[name]
    parser = _Parser(prog=f"fornax {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    command.add_arguments(parser)
    # Intermixed parsing lets options stand between paths; argparse cannot combine it with subcommands.
    args = parser.parse_args(rest) if name == "experiment" or "--" in rest else parser.parse_intermixed_args(rest)
    code: int = command.run(args)
    return code


def _load(name: str) -> ModuleType:
    """Imports make many objects and next to no garbage, so the collector rests meanwhile and skips them later."""
    gc.disable()
    try:
        return import_module(f"fornax_lsp.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()


def version() -> str:
    from importlib import metadata

    return metadata.version("fornax-lsp")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        options.setdefault("allow_abbrev", False)
        # Each argument is tried on a formatter, and one that has to find out its width imports `shutil` for that.
        super().__init__(**options, formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=_width()))

    def error(self, message: str) -> NoReturn:
        complain(f"{message}\nSee `{self.prog} --help`.")
        sys.exit(2)


def _width() -> int:
    try:
        return max(os.get_terminal_size().columns - 2, 40)
    except OSError:
        return 78


def _unknown_command(name: str) -> str:
    from difflib import get_close_matches

    guesses = [f"check {name}"] if os.path.exists(name) else get_close_matches(name, COMMANDS, 1)
    return f"there is no command `{name}`." + "".join(f" Did you mean `fornax {guess}`?" for guess in guesses)


def _reader_has_left(error: Exception) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (os.name == "nt" and is_invalid)


def _discard_output() -> None:
    """Python flushes stdout once more on its way out, and would report the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
