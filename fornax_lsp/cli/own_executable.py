"""How another program can start this very installation, whatever its PATH and working directory."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig

from fornax_lsp.cli.terminal import Refusal

_NEEDS_NO_QUOTES = r"[A-Za-z]:/[\w./~+-]+"


def fornax_command() -> list[str]:
    name = "fornax.exe" if os.name == "nt" else "fornax"
    # On Windows the launcher takes the suffix off its own name.
    for script in (sys.argv[0], f"{sys.argv[0]}.exe", os.path.join(sysconfig.get_path("scripts"), name)):
        if os.path.basename(script) == name and os.access(script, os.X_OK):
            return [os.path.abspath(script)]
    # Without -P, a module in the user's project could stand in for one of ours.
    return [sys.executable, "-P", "-m", "fornax_lsp"]


def command_line(*words: str) -> str:
    """The line that runs Fornax with these words in whichever shell an agent uses. Raises `Refusal`."""
    program, *rest = fornax_command()
    if sys.platform != "win32":
        return shlex.join([program, *rest, *words])
    return " ".join([_in_any_windows_shell(program), *rest, *words])


def _in_any_windows_shell(program: str) -> str:
    """Git Bash drops backslashes, cmd knows no single quotes, and to PowerShell a quoted path is only a string."""
    folder, name = os.path.split(program)
    for spelling in (program, os.path.join(_short_name(folder), name)):
        if re.fullmatch(_NEEDS_NO_QUOTES, bare := spelling.replace("\\", "/")):
            return bare
    if name == "fornax.exe" and (found := shutil.which("fornax")) and os.path.samefile(found, program):
        return "fornax"
    raise Refusal(
        f"{program} would need quotes, and Windows' shells agree on none. "
        "Put its folder on PATH, or install Fornax in a folder whose path has no spaces, and try again."
    )


def _short_name(path: str) -> str:
    """Such as `C:\\PROGRA~1`, where the disk keeps these."""
    if sys.platform == "win32":
        import ctypes

        short = ctypes.create_unicode_buffer(32768)
        path = short.value if ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short)) else path
    return path
