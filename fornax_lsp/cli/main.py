"""The two executables. An agent starts `fornax hook` after every tool call, so nothing is imported before it."""

import gc
import os
import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"] and "--help" not in words and "-h" not in words:
        from fornax_lsp.cli.hook import run_hook

        return run_hook(words[1:])
    from fornax_lsp.cli.commands import run_command

    return run_command(words)


def fornax() -> int:
    """`fornax`. A check owns its process, and so can spare it the collector's work at the start and at the end."""
    if sys.argv[1:2] != ["check"]:
        return main()
    gc.disable()  # Imports leave no garbage, and the reading sets a pace of its own.
    code = main()
    os._exit(code)  # The report is flushed, errors are written by the line, and no worker is left.


def serve() -> int:
    """`fornax-lsp`, which is `fornax serve`."""
    words = sys.argv[1:]
    return main(words if words == ["--version"] else ["serve", *words])
