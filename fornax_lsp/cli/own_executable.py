"""How another program can start this very installation, whatever its PATH and working directory."""

from __future__ import annotations

import os
import sys
import sysconfig


def fornax_command() -> list[str]:
    name = "fornax.exe" if os.name == "nt" else "fornax"
    for script in (sys.argv[0], os.path.join(sysconfig.get_path("scripts"), name)):
        if os.path.basename(script) == name and os.access(script, os.X_OK):
            return [os.path.abspath(script)]
    # Without -P, a module in the user's project could stand in for one of ours.
    return [sys.executable, "-P", "-m", "fornax_lsp"]
