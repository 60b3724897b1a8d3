"""What some systems lack. A test that needs it is skipped there, with the reason."""

import os
import shutil

import pytest

WINDOWS = os.name == "nt"
HAS_GIT = bool(shutil.which("git")) or not WINDOWS
HAS_MODES = not WINDOWS
NO_GIT = "needs git, which the Wine prefix lacks"

needs_git = pytest.mark.skipif(not HAS_GIT, reason=NO_GIT)
needs_modes = pytest.mark.skipif(not HAS_MODES, reason="Windows has no file modes")
needs_named_pipes = pytest.mark.skipif(WINDOWS, reason="Windows has no named pipes among files")
needs_signals = pytest.mark.skipif(WINDOWS, reason="Windows has no POSIX signals")
needs_experiments = pytest.mark.skipif(WINDOWS, reason="experiments do not run on Windows")


def skip_on_windows(reason):
    if WINDOWS:
        pytest.skip(reason)


def make_link(path, target):
    """Windows allows it only to some users, and Wine reports success without making one."""
    try:
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    except OSError:
        if not WINDOWS:
            raise
    if not path.is_symlink():
        pytest.skip("symbolic links cannot be made here")
