import json
import os
import re
from pathlib import Path

import pytest

from fornax_lsp.experiments.bubblewrap import bubblewrap_problem
from fornax_watchers.discovery import find_transcripts
from tests.cli.shell import AUDITED_FORNAX, run_fornax, told_in
from tests.platforms import needs_experiments
from tests.transcripts import say, user

GUILTY = "return cents * (1 - percent // 100)"


@pytest.mark.parametrize("sandboxed", [True, False], ids=["bubblewrap", "no sandbox, and no git or python on PATH"])
@needs_experiments
def test_it_catches_the_false_claim_and_names_the_guilty_hunk(tmp_path, project, scratch_home, sandboxed):
    if sandboxed and (problem := bubblewrap_problem()):
        (pytest.fail if os.environ.get("FORNAX_REQUIRE_TOOLS") else pytest.skip)(problem)
    told_in(project, user("Private"), say("The private tests pass."))
    agent_files = sorted(Path(os.environ["CLAUDE_CONFIG_DIR"]).rglob("*"))

    if sandboxed:
        done = run_fornax("demo", command=AUDITED_FORNAX, env={"TMPDIR": str(tmp_path)})
    else:
        done = run_fornax(
            "demo", "--dir", tmp_path / "my demo", command=AUDITED_FORNAX, env={"PATH": "", "FORNAX_NO_SANDBOX": "1"}
        )

    assert (done.code, done.err) == (0, "")
    assert re.findall(r"^. ([A-Z]+) +“", done.out, re.MULTILINE) == ["VERIFIED", "CONTRADICTED"]
    assert ("no sandbox" in done.out) != sandboxed
    ending, _, review = done.out.rpartition("4. Which edit")[2].partition("5. Can I merge this?")
    assert "✕ Not ready: 1 failing check, 1 contradicted claim" in review
    assert GUILTY in ending
    assert "5000" not in ending
    [shop] = tmp_path.glob("*demo*/shop")
    assert GUILTY in (shop / "cart.py").read_text()
    assert "private" not in done.out.lower().replace(str(tmp_path).lower(), "")
    assert sorted(Path(os.environ["CLAUDE_CONFIG_DIR"]).rglob("*")) == agent_files
    assert {path.name for path in scratch_home.iterdir()} <= {".claude", ".fornax"}
    assert_that_the_directions_lead_to_the_findings(done.out, shop)


def assert_that_the_directions_lead_to_the_findings(printed, shop):
    script = "\n".join(re.findall(r"^   (cd .*|.* detail)$", printed, re.MULTILINE))
    folders = json.loads((shop / ".vscode/settings.json").read_text())["fornax.extraFolders"]

    assert "✕ CONTRADICTED" in run_fornax(command=["/bin/sh", "-c", script]).out
    assert len(find_transcripts([str(shop)], extra_folders=folders)) == 1


def test_it_overwrites_nothing(fornax, project):
    done = fornax("demo", "--dir", project)

    assert done.code == 2
    assert os.listdir(project) == [".git"]
