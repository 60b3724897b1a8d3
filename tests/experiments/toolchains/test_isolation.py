"""The ways in which a plain copy gives a wrong answer or damages the original. `experiment` checks the original."""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from fornax_lsp.experiments import bubblewrap
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.questions import of_spec
from fornax_lsp.experiments.spec import Spec
from tests.experiments.projects import (
    BAD,
    EVERYTHING,
    GOOD,
    PYTHON,
    RATE_TEST,
    SHOP,
    UNITTEST,
    answer,
    experiment,
    put,
    repository,
    shell,
    snapshot,
    spec,
    suite,
)

SRC_SHOP = {"src/cart.py": BAD, "test_cart.py": SHOP["test_cart.py"]}


def environment_with_editable(folder, source):
    """A virtual environment as an editable install leaves it, with a console script."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    put(packages, {"shop.pth": f"{source}\n", "library/__init__.py": "HERE = 1\n"})
    put(folder, {"bin/runtests": f"#!{folder}/bin/python\nimport library, unittest\nunittest.main('test_cart')\n"})
    (folder / "bin/runtests").chmod(0o755)


def without_overlays(monkeypatch):
    """Bubblewrap has overlays only since 0.11."""
    refusal = bubblewrap._refusal
    monkeypatch.setattr(
        bubblewrap, "_refusal", lambda words: "Unknown option" * ("--overlay-src" in words) or refusal(words)
    )


@pytest.fixture(params=["overlays", "no overlays"])
def any_bubblewrap(request, monkeypatch):
    request.getfixturevalue("bubblewrap")
    if request.param == "no overlays":
        without_overlays(monkeypatch)


@pytest.fixture(params=["overlays", "no overlays", "landlock"])
def any_sandbox(request, monkeypatch):
    request.getfixturevalue("landlock" if request.param == "landlock" else "bubblewrap")
    if request.param == "no overlays":
        without_overlays(monkeypatch)


@pytest.mark.parametrize("command", ["python -m unittest", "python -I -m unittest discover", "PYTHONPATH=. runtests"])
def test_an_editable_install_leads_to_the_copy_though_its_environment_is_not_on_path(root, isolation, command):
    environment_with_editable(repository(root, SRC_SHOP) / ".venv", root / "src")

    assert answer(experiment(root, command, "src/cart.py")) == "supports"


def test_an_editable_install_in_an_environment_outside_the_tree(root, tmp_path, isolation):
    environment_with_editable(tmp_path / "env", put(root, SRC_SHOP) / "src")

    assert answer(experiment(root, f"{tmp_path}/env/bin/python -m unittest", "src/cart.py")) == "supports"


def test_a_way_back_to_the_original_that_cannot_be_redirected_is_inconclusive(root, tmp_path, isolation):
    environment_with_editable(tmp_path / "env", put(root, SRC_SHOP) / "src")

    result = experiment(root, f"{tmp_path}/env/bin/python -IB -m unittest discover", "src/cart.py")

    assert answer(result) == ("supports" if isolation == "bubblewrap" else "inconclusive")


def test_a_tool_that_is_linked_from_a_hidden_folder_is_found(root, tmp_path, any_bubblewrap, monkeypatch):
    environment_with_editable(tmp_path / "env", put(root, SRC_SHOP) / "src")
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/runtests").symlink_to(tmp_path / "env/bin/runtests")
    monkeypatch.setenv("PATH", str(tmp_path / "tools"), prepend=os.pathsep)

    assert answer(experiment(root, "PYTHONPATH=. runtests", "src/cart.py")) == "supports"


def test_an_environment_that_is_linked_into_the_tree(root, tmp_path, isolation):
    environment_with_editable(tmp_path / "env", put(root, SRC_SHOP) / "src")
    (root / ".venv").symlink_to(tmp_path / "env")

    assert answer(experiment(root, "PYTHONPATH=. runtests", "src/cart.py")) == "supports"


@pytest.mark.parametrize("spelling", ["'{}'", '"{}/."', "escaped"])
def test_an_absolute_cd_leads_to_the_copy(tmp_path, isolation, spelling):
    root = put(tmp_path / "my shop", SHOP)
    place = str(root).replace(" ", "\\ ") if spelling == "escaped" else spelling.format(root)

    assert answer(experiment(root, f"cd {place} && {UNITTEST}")) == "supports"


def test_a_tree_that_is_reached_through_a_link(root, tmp_path, isolation):
    (tmp_path / "alias").symlink_to(put(root, SRC_SHOP))
    environment_with_editable(root / ".venv", tmp_path / "alias/src")

    assert (
        answer(experiment(tmp_path / "alias", f"cd {tmp_path}/alias && python -m unittest", "src/cart.py"))
        == "supports"
    )


def test_stale_bytecode_is_not_used(root, isolation):
    shell(put(root, SHOP), f"{PYTHON} -m compileall -q --invalidation-mode unchecked-hash .")

    assert answer(experiment(root, f"{PYTHON} -I -m unittest discover")) == "supports"


def test_a_stale_build_is_not_taken_for_a_change_that_makes_no_difference(root, isolation):
    tests = suite("self.assertTrue(cart.RATE)", imports="from dist import cart")
    repository(root, {"src/cart.py": BAD, "dist/cart.py": BAD, "test_cart.py": tests})

    # The first step reads the source, as a linter would, and must not pass for proof.
    result = experiment(root, f"{PYTHON} -m py_compile src/cart.py && {UNITTEST}", "src/cart.py", "RATE = 0\n")

    assert answer(result) == "inconclusive"
    assert "canary in src/cart.py" in result.outcome.text


def test_a_build_step_sees_the_reverted_file_as_new(root, isolation, needs):
    needs("make")
    makefile = "test: dist/cart.py\n\tPYTHONPATH=dist python3 -m unittest\n"
    makefile += "dist/cart.py: src/cart.py\n\tmkdir -p dist; cp $< $@\n"
    shell(repository(root, SRC_SHOP | {"Makefile": makefile}), "make test", check=False)

    assert answer(experiment(root, "make test", "src/cart.py")) == "supports"


def test_ignored_files_that_a_check_needs_come_along(root, isolation):
    tests = suite("open('.env').close(); open('dist/data/7').close(); open('dist/new', 'w').close()", RATE_TEST)
    repository(root, {".gitignore": ".env\ndist/\n", "cart.py": BAD, "test_cart.py": tests})
    put(root, {".env": "A=1\n", "dist/data/7": ""})

    assert experiment(root).record.intervention[0].ok


def test_a_commit_made_by_a_test_in_a_linked_worktree_does_not_reach_the_repository(root, tmp_path, isolation):
    commit = "os.system('git -c user.name=a -c user.email=a@b commit -q --allow-empty -m leak 2>/dev/null')"
    repository(root, SHOP | {"test_cart.py": suite(commit, "self.assertEqual(os.system('git log -1'), 0)", RATE_TEST)})
    shell(root, "git worktree add -q ../linked")
    before = snapshot(root)

    result = experiment(tmp_path / "linked")

    assert result.record.intervention[0].ok
    assert snapshot(root) == before


@pytest.mark.parametrize("target", ["outside/notes", "outside", "shop/inner"])
def test_nothing_is_written_through_a_link(root, tmp_path, isolation, target):
    put(tmp_path, {"outside/notes": "mine", "shop/inner/notes": "mine"})
    (root / "link").symlink_to(tmp_path / target)
    notes = "link" if target.endswith("notes") else "link/notes"
    tests = suite(
        f"self.assertEqual(open('{notes}').read(), 'mine'); os.system('exec 2>&-; echo x > {notes}')", RATE_TEST
    )

    result = experiment(put(root, {"cart.py": BAD, "test_cart.py": tests}))

    assert result.record.intervention[0].ok
    assert (tmp_path / "outside/notes").read_text() == "mine"


def test_a_suite_may_start_its_own_server_on_loopback(root, isolation):
    own = "server = socket.create_server(('127.0.0.1', 0)); socket.create_connection(server.getsockname())"

    result = experiment(put(root, {"cart.py": BAD, "test_cart.py": suite(own, RATE_TEST)}))

    assert result.record.intervention[0].ok


def test_a_suite_that_needs_a_running_server_is_inconclusive_until_the_network_is_granted(root, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        put(
            root,
            {"cart.py": BAD, "test_cart.py": suite(f"socket.create_connection({server.getsockname()}); {RATE_TEST}")},
        )

        confined, granted = experiment(root), experiment(root, effects=EVERYTHING[:3])

    assert answer(confined) == "inconclusive"
    assert "Connection refused" in confined.outcome.text
    assert answer(granted) == "supports"


@pytest.mark.parametrize("in_sight", [False, True])
def test_the_hosts_sockets_need_the_network_grant_too(root, any_sandbox, monkeypatch, in_sight):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        if in_sight:
            monkeypatch.setenv("SHOP_DATA", folder)
        server.bind(f"{folder}/db")
        server.listen(20)
        put(
            root,
            {"cart.py": BAD, "test_cart.py": suite(f"socket.socket(socket.AF_UNIX).connect('{folder}/db')", RATE_TEST)},
        )

        assert answer(experiment(root)) == "inconclusive"
        assert experiment(root, effects=EVERYTHING[:3]).record.intervention[0].ok


def test_a_sandboxed_check_changes_nothing_but_its_copy(root, scratch_home, any_sandbox):
    environment_with_editable(repository(root, SHOP) / ".venv", root)
    put(scratch_home, {".cache/tool/kept": "mine", "diary": "mine"})
    places = f"{shlex.quote(str(root))}/test_cart.py .venv/pyvenv.cfg .git/HEAD ~/diary ~/.cache/tool/kept"
    scribble = f"(for place in {places}; do echo >> $place; done) 2>/dev/null"

    result = experiment(root, f"{scribble}; mkdir -p $XDG_CACHE_HOME/new && python -m unittest")

    assert answer(result) == "supports"
    assert [path.read_text() for path in (scratch_home / "diary", scratch_home / ".cache/tool/kept")] == ["mine"] * 2
    assert not (scratch_home / ".cache/new").exists()


def test_a_fixed_file_in_tmp_can_be_written_but_stays_private(root, any_bubblewrap):
    with tempfile.NamedTemporaryFile(dir="/tmp") as mine:
        put(root, {"cart.py": BAD, "test_cart.py": suite(f"open({mine.name!r}, 'w').write('x')", RATE_TEST)})

        assert experiment(root).record.intervention[0].ok
        assert mine.read() == b""


def test_a_suite_that_must_write_outside_the_tree_is_inconclusive(root, sandbox):
    put(root, {"cart.py": BAD, "test_cart.py": suite("open(os.path.expanduser('~/state'), 'w')")})

    result = experiment(root)

    assert answer(result) == "inconclusive"
    assert {"bubblewrap": "read-only", "landlock": "the sandbox refuses"}[sandbox] in result.outcome.text


def test_a_file_among_the_dependencies_can_be_reverted_without_touching_them(root, isolation):
    put(root, {"node_modules/rates/cart.py": BAD, "test_cart.py": SHOP["test_cart.py"]})

    result = experiment(root, f"PYTHONPATH=node_modules/rates {UNITTEST}", "node_modules/rates/cart.py", GOOD)

    assert answer(result) == "supports"


def test_our_own_folder_may_lie_in_the_tree_and_have_spaces(root, isolation):
    environment_with_editable(put(root, SRC_SHOP) / ".venv", root / "src")
    question = of_spec(Spec.model_validate(spec(f"cd {root} && PYTHONPATH=. runtests", "src/cart.py")), str(root))

    result = conduct(question, Grants(question.declared), staging_root=str(root / "my stages"))

    assert answer(result) == "supports"
    assert os.listdir(Path(root, "my stages")) == []
