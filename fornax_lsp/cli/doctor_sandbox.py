"""What the doctor says of the sandbox: which one works, and for each that does not, the cause and the remedy."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

from fornax_lsp.cli.doctor_notes import Note, absent, fine, gap
from fornax_lsp.experiments.isolation import OPT_OUT, Isolation, candidates, why_unconfined
from fornax_watchers.folders import small_text

KERNEL_SETTINGS = "/proc/sys"
_UNCONFINED = "Nothing keeps a check from the network or your files, and nothing runs on save."
_APPARMOR = (
    "AppArmor stops it (kernel.apparmor_restrict_unprivileged_userns=1). As root: install `apparmor-profiles`, copy "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict to /etc/apparmor.d/, and load it with "
    "`apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`."
)
_NAMESPACES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 10000}


def examine_sandbox() -> Iterator[Note]:
    working = Isolation.available()
    if working.confines:
        yield fine(f"Checks run {working.place}, which works.")
    elif not candidates():
        advice = f"Unset {OPT_OUT}." if os.environ.get(OPT_OUT) else "On Windows, run Fornax in WSL."
        yield gap(f"No sandbox: {why_unconfined()}.", f"{_UNCONFINED} {advice}")
    else:
        yield gap("No sandbox works.", _UNCONFINED)
    for isolation in candidates():
        if isolation is working:
            break
        problem = isolation.problem()
        yield (absent if working.confines else gap)(f"{problem}.", _remedy(isolation, problem))


def _remedy(isolation: Isolation, problem: str) -> str:
    if isolation is Isolation.SEATBELT:
        return "Sandboxes do not nest: start the editor or terminal outside any other." * ("sandbox_apply" in problem)
    if isolation is Isolation.LANDLOCK:
        return ""  # Its problem says what the kernel needs.
    if _setting("kernel.apparmor_restrict_unprivileged_userns") == "1" and shutil.which("bwrap"):
        return _APPARMOR
    if not shutil.which("bwrap"):
        return "It suits more checks than Landlock does, so install bubblewrap (`apt install bubblewrap`)."
    for name, value in _NAMESPACES.items():
        if _setting(name) == "0":
            return f"User namespaces are turned off. As root: `sysctl {name}={value}`."
    return "It needs user namespaces, which a container or another sandbox around Fornax may forbid."


def _setting(name: str) -> str:
    return small_text(os.path.join(KERNEL_SETTINGS, *name.split("."))).strip()
