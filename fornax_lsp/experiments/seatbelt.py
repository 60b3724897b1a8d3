"""Runs one command under Seatbelt, the sandbox of macOS."""

from __future__ import annotations

from fornax_lsp.experiments.confinement_rules import Rules

PROGRAM = "/usr/bin/sandbox-exec"  # Never one from PATH, which the project may lead.

# What test runners need, short of writing files and reaching sockets. Of two rules that match, the later one holds.
_BASE = """\
(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow file-read* file-map-executable sysctl-read user-preference-read)
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx")
  (literal "/dev/dtracehelper") (regex #"^/dev/(ttys?[0-9]*|fd/[0-9]+|stdout|stderr)$"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.FSEvents")
  (global-name "com.apple.cfprefsd.daemon") (global-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.system.logger"))"""
# Loopback is the host's, so a suite that could reach its own server could reach the user's database too.
_OWN_SOCKETS = """\
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound network-outbound (subpath (param "STAGE")))"""
# Names and certificates are looked up through system services.
_NETWORK = "(allow network* system-socket mach-lookup)"


def confined(argv: list[str], rules: Rules) -> list[str]:
    """Paths go in as parameters, so that no character of theirs is read as a part of the profile."""
    borrowed = {f"BORROWED_{number}": path for number, path in enumerate(rules.borrowed)}
    lines = [
        _BASE,
        _NETWORK if rules.network else _OWN_SOCKETS,
        *(["(allow file-write*)"] if rules.write_outside else []),
        '(deny file-read-data file-write* (subpath (param "TREE")))',
        *(f'(allow file-read-data (subpath (param "{name}")))' for name in borrowed),
        *(f'(deny file-write* (subpath (param "{name}")))' for name in borrowed),
        '(allow file-read-data file-write* (subpath (param "STAGE")))',
    ]
    parameters = {"STAGE": rules.stage, "TREE": rules.tree} | borrowed
    return [PROGRAM, "-p", "\n".join(lines), *(f"-D{name}={path}" for name, path in parameters.items()), "--", *argv]
