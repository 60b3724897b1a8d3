"""The two executables. An agent starts `fornax hook` after every tool call, so nothing is imported before it."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"] and "--help" not in words and "-h" not in words:
        from fornax_lsp.cli.hook import run_hook

        return run_hook(words[1:])
    from fornax_lsp.cli.commands import run_command

    return run_command(words)


def fornax() -> int:
    """`fornax`. Installed launchers call it by this name."""
    code = main()
    gc.freeze()  # Python would search all our objects for cycles several times on its way out.
    return code


def serve() -> int:
    """`fornax-lsp`, which is `fornax serve`."""
    words = sys.argv[1:]
    return main(words if words == ["--version"] else ["serve", *words])
