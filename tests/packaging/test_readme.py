"""The README's examples, typed into a fresh clone as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.packaging.checkout import CHECKOUT, INSTALLER_ENVIRONMENT, clone, succeed
from tests.transcripts import Story, run, say, user

RUN_BY_CI = ["make demo", "make test"]
EDITOR = CHECKOUT / ".tools/editors/bin"


def examples():
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    return [line.partition("#")[0].strip() for block in blocks for line in block.splitlines()]


def test_ci_runs_the_first_two_examples_itself():
    script = (CHECKOUT / ".ci/run").read_text()

    assert examples()[:2] == RUN_BY_CI
    assert [example for example in RUN_BY_CI if not re.search(f"{example}$", script, re.MULTILINE)] == []


def test_the_other_examples_install_fornax_and_verify_a_claim(tmp_path, scratch_home):
    source = clone(tmp_path)
    Story.for_project(source).add(user("Fix it"), run("pytest -q", "42 passed in 0.1s"), say("All tests pass."))
    succeed(sys.executable, "-m", "pip", "install", "--target", tmp_path / "uv", "uv")
    path = [scratch_home / ".local/bin", tmp_path / "uv/bin", Path(sys.executable).parent, EDITOR, os.environ["PATH"]]
    environment = os.environ | {
        "PATH": os.pathsep.join(map(str, path)),
        "CODE": "code-server",
        "UV_PYTHON": sys.executable,
        "UV_TOOL_BIN_DIR": str(scratch_home / ".local/bin"),
        "npm_config_userconfig": str(Path(INSTALLER_ENVIRONMENT["HOME"], ".npmrc")),
    }

    printed = {}
    for example in examples()[2:]:
        done = subprocess.run(example, shell=True, cwd=source, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{example}\n{done.stdout}{done.stderr}"
        printed[example] = done.stdout

    assert (scratch_home / ".local/bin/fornax-lsp").is_file()
    assert "successfully installed" in printed["make install-vscode"]
    assert "VERIFIED" in printed["fornax detail"]
    assert "VERIFIED" in printed["fornax check"]


def test_every_relative_link_in_the_manual_leads_to_a_file():
    pages = [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    ]

    assert links
    assert [link for link in links if not link.is_file()] == []
