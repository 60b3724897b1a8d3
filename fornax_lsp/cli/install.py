"""`fornax install`."""

from __future__ import annotations

import argparse

from fornax_lsp.cli.agent_hooks import install_hooks
from fornax_lsp.cli.neovim_plugin import install_plugin
from fornax_lsp.cli.terminal import Refusal
from fornax_watchers.hook_setup import HOOKED_AGENTS

TARGETS = ("neovim", *HOOKED_AGENTS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Transcripts are read without any hook. Hooks add a receipt at the end of each turn,\n"
        "what only their payloads hold, and the gate. Only Fornax's own keys are touched."
    )
    add_target(parser)
    parser.add_argument(
        "--gate", action="store_true", help="hand a contradicted or stale claim back to the agent when its turn ends"
    )


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=TARGETS, metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")


def run(args: argparse.Namespace) -> int:
    if args.target in HOOKED_AGENTS:
        install_hooks(args.target, gate=args.gate, dry_run=args.dry_run)
    elif args.gate:
        raise Refusal(f"--gate is for an agent ({', '.join(HOOKED_AGENTS)}), not for an editor.")
    else:
        install_plugin(dry_run=args.dry_run)
    return 0
