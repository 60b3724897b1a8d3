"""`fornax serve`."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted because clients pass it; there is no other way")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)  # The LSP specification lets clients add it.


def run(args: argparse.Namespace) -> int:
    from fornax_lsp.server.main import serve_stdio

    serve_stdio()
    return 0
