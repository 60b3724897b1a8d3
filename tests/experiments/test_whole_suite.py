import os
from contextlib import closing

import pytest

from fornax_lsp.board.board import Board
from fornax_lsp.cli.load_board import read_worktree
from fornax_lsp.experiments.whole_suite import suites
from fornax_lsp.store import Store
from tests.board.shop import git
from tests.cli.shell import told_in
from tests.transcripts import run, user

PACKAGE = '{"scripts": {"test": "vitest run"}}'
NAMED = {".fornax.toml": '[checks]\ntests = "./verify"\nlint = "./lint"\n', "Makefile": "test:\n"}
PASSED = "3 passed in 0.1s"


def chosen(root, files, *steps, **options):
    root = root.resolve()
    git(root, "init", "-q")
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    told_in(root, user("Go"), *steps)
    with closing(Store()) as store:
        read_worktree(board := Board(store), str(root))
        found = [suite.check for suite in suites(board, str(root), **options)]
    return [
        check.command if check.cwd == str(root) else (os.path.basename(check.cwd), check.command) for check in found
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"package.json": PACKAGE}, ["npm test"]),
        ({"package.json": "\ufeff" + PACKAGE, "pnpm-lock.yaml": ""}, ["pnpm test"]),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, []),
        ({"package.json": "[not json"}, []),
        ({"Makefile": "check: lint\r\n.PHONY: test\r\nunit test: all\r\n", "pyproject.toml": ""}, ["make test"]),
        ({"Makefile": "test := 1\n", "pyproject.toml": ""}, ["pytest"]),
        ({"Cargo.toml": "[workspace]\n"}, ["cargo test --workspace"]),
        ({"go.mod": "module shop\n"}, ["go test ./..."]),
        (NAMED, ["./verify"]),
        ({"pyproject.toml": "", "web/package.json": PACKAGE, "web/app.ts": ""}, ["pytest", ("web", "npm test")]),
    ],
)
def test_with_no_recorded_run_the_project_says_what_to_run(root, files, expected):
    assert chosen(root, files) == expected


def test_the_widest_recorded_command_goes_first_and_other_checks_only_on_request(root):
    steps = (run("uv run pytest -q | tail", PASSED), run("pytest a.py", PASSED), run("mypy .", "Success: no issues"))

    assert chosen(root, NAMED, *steps) == ["uv run pytest -q"]
    assert chosen(root, NAMED, other_checks=True) == ["uv run pytest -q", "./lint", "mypy ."]


@pytest.mark.parametrize(
    ("narrow", "output", "wide"),
    [
        ("python -m pytest -q tests/a.py 'tests/b.py::test_b' -x", PASSED, "python -m pytest -q -x"),
        ("uv run pytest -k 'cart and tax'", PASSED, "uv run pytest"),
        ("go test -race ./cart/...", "ok  \tshop/cart\t0.1s", "go test -race ./..."),
        ("cargo test cart", "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out", "cargo test"),
    ],
)
def test_a_narrow_command_is_widened(root, narrow, output, wide):
    assert chosen(root, {}, run(narrow, output)) == [wide]


def test_a_check_that_ran_in_a_container_gives_way_to_the_projects_own(root):
    assert chosen(root, {"pyproject.toml": ""}, run("docker compose exec app pytest", PASSED)) == ["pytest"]
