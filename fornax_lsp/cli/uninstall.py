"""`fornax uninstall`."""

from __future__ import annotations

import argparse

from fornax_lsp.cli.agent_hooks import uninstall_hooks
from fornax_lsp.cli.install import add_target
from fornax_lsp.cli.neovim_plugin import uninstall_plugin
from fornax_watchers.hook_setup import HOOKED_AGENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)


def run(args: argparse.Namespace) -> int:
    if args.target in HOOKED_AGENTS:
        uninstall_hooks(args.target, dry_run=args.dry_run)
    else:
        uninstall_plugin(dry_run=args.dry_run)
    return 0
