"""The two executables. An agent starts `fornax hook` after every tool call, so nothing is imported before it."""

import gc
import os
import sys


def main(argv: list[str] | None = None) -> int:
    """`fornax`."""
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"] and "--help" not in words and "-h" not in words:
        from fornax_lsp.cli.hook import run_hook

        return run_hook(words[1:])
    is_a_check = argv is None and words[:1] == ["check"]
    if is_a_check:
        gc.disable()  # Imports leave no garbage. The reading sets a pace of its own.
    from fornax_lsp.cli.commands import run_command

    code = run_command(words)
    if is_a_check:
        # All is written, and the process holds nothing else that an orderly exit would have to see to.
        sys.stderr.flush()
        os._exit(code)
    return code


def serve() -> int:
    """`fornax-lsp`, which is `fornax serve`."""
    words = sys.argv[1:]
    return main(words if words == ["--version"] else ["serve", *words])
