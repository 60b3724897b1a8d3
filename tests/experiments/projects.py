"""Small real projects, and short ways to experiment on them."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from fornax_lsp.config import SideEffect
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.questions import Subject, of_spec
from fornax_lsp.experiments.spec import Spec
from fornax_lsp.pipeline import Conversation
from tests import transcripts

PYTHON = shlex.quote(sys.executable)
UNITTEST = f"{PYTHON} -m unittest"
FORNAX = str(Path(sys.executable).with_name("fornax"))
EVERYTHING = [effect.value for effect in SideEffect]
SANDBOXED = EVERYTHING[:2]
GOOD, BAD = "RATE = 0.9\n", "RATE = 0.8\n"


def suite(*bodies, imports="import cart"):
    """A unittest module whose tests are test_0, test_1 and so on, one line each."""
    tests = "".join(f"    def test_{number}(self):\n        {body}\n" for number, body in enumerate(bodies))
    return f"import os, socket, unittest\n{imports}\nclass T(unittest.TestCase):\n{tests}"


RATE_TEST = "self.assertEqual(cart.RATE, 0.9)"
SHOP = {"cart.py": BAD, "test_cart.py": suite(RATE_TEST, "pass")}


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def shell(root, command, check=True):
    who = {f"GIT_{role}_{key}": "dev@example.com" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=root,
        env=os.environ | who,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert not (check and done.returncode), done.stdout
    return done


def repository(root, files):
    put(root, {".gitignore": "__pycache__/\n.venv/\nnode_modules/\ndist/\ntarget/\n"} | files)
    shell(root, "git init -q -b main . && git add . && GIT_COMMITTER_DATE='2020-01-01T00:00:00Z' git commit -qm start")
    return root


def snapshot(root):
    """Every byte, link and modification time under the folder."""
    return {
        str(path): os.readlink(path)
        if path.is_symlink()
        else path.is_dir() or (path.read_bytes(), path.stat().st_mtime_ns)
        for path in root.rglob("*")
    }


def spec(command=UNITTEST, path="cart.py", content=GOOD, effects=None, seconds=240, **changes):
    effects = (SANDBOXED if Isolation.available().confines else EVERYTHING) if effects is None else effects
    return {
        "schema_version": 1,
        "id": "e1",
        "version": 3,
        "session_id": "s1",
        "hypothesis": {
            "claim_id": "c1",
            "narrative": "the edit broke the discount",
            "expected_observations": [{"signal_class": "process_result", "description": "the run turns green"}],
        },
        "baseline": {"description": "the tree as the agent left it", "evidence_ids": []},
        "intervention": {
            "kind": "revert_file_to_baseline",
            "description": "put it back",
            "params": {"path": path, "content": content},
        },
        "stop_conditions": [{"timeout_elapsed": {"max_seconds": seconds}}],
        "allowed_side_effects": effects,
        "provenance": {
            "created_at": "2026-09-02T00:00:00Z",
            "created_by": "dev",
            "environment": "local",
            "tool_version": "1",
        },
        **({"observe": {"command": command}} if command else {}),
        **changes,
    }


def experiment(root, *arguments, control=None, **options):
    """Runs a spec with all that it names granted, and insists that the tree is afterwards as it was."""
    question = of_spec(Spec.model_validate(spec(*arguments, **options)), str(root))
    return _conduct(root, question, question.declared, control)


def answer(result):
    """The relation of a completed experiment, or else the outcome."""
    return result.outcome.relation if result.outcome.name == "completed" else result.outcome.name


def grant(*effects, more=""):
    put(
        Path(os.environ["FORNAX_HOME"]),
        {"config.toml": f"[experiment]\nallowed_side_effects = {list(effects)}\n{more}"},
    )


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_running(marker):
    """Whether a process has this marker, which a test made up, as one of its arguments."""
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True).stdout
    return any(
        line.endswith(f" {marker}") and "supervisor" not in line and " -c " not in line for line in listing.split("\n")
    )


class Agent:
    """Acts on a real project, and records what it does as an agent would."""

    def __init__(self, root, agent="claude-code"):
        self.root, self.story = root, transcripts.Story.for_project(root, agent)

    def hears(self, prompt="Fix the discount."):
        return self._record(transcripts.user(prompt))

    def edits(self, path, old, new):
        text = (self.root / path).read_bytes().decode()
        put(self.root, {path: text.replace(old, new, 1)})
        return self._record(transcripts.edit(path, old, new, line=text[: text.index(old)].count("\n") + 1))

    def creates(self, path, text):
        put(self.root, {path: text})
        return self._record(transcripts.write(path, text))

    def runs(self, command=UNITTEST):
        done = shell(self.root, f"export PYTHONDONTWRITEBYTECODE=1; {command}", check=False)
        return self._record(transcripts.run(command, done.stdout, done.returncode))

    def says(self, text="All tests pass."):
        return self._record(transcripts.say(text))

    def subject(self, index=-1):
        conversation = Conversation(str(self.story.path))
        conversation.catch_up()
        return Subject.of(conversation, conversation.judge.findings()[index])

    def asked(self, question, *arguments, **options):
        effects = SANDBOXED if Isolation.available().confines else EVERYTHING
        return _conduct(self.root, question(self.subject(), *arguments, **options), map(SideEffect, effects))

    def _record(self, step):
        # A record is stamped to the millisecond, and must not seem to come before the act.
        time.sleep(0.002)
        self.story.add(step)
        return self


def _conduct(root, question, effects, control=None):
    before = snapshot(root)
    result = conduct(question, Grants(frozenset(effects)), control)
    assert snapshot(root) == before
    assert not list(Path(os.environ["FORNAX_HOME"]).glob("lsp/staging/*"))
    return result
