"""The traps that need a real package manager or compiler. `experiment` checks that the original is untouched."""

import json
import os

import pytest

from tests.experiments.projects import BAD, SHOP, answer, experiment, put, repository, shell, snapshot

PYPROJECT = """\
[project]
name = "cart"
version = "1"
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
"""


@pytest.fixture
def uv_project(root, needs):
    needs("uv")
    repository(root, {"pyproject.toml": PYPROJECT, "src/cart/__init__.py": BAD, "test_cart.py": SHOP["test_cart.py"]})
    return root


@pytest.mark.parametrize("command", ["uv run python -m unittest", "python -I -m unittest discover"])
def test_an_editable_install_by_uv(uv_project, isolation, command):
    shell(uv_project, "uv sync --offline")

    assert answer(experiment(uv_project, command, "src/cart/__init__.py")) == "supports"


def test_uv_does_not_repoint_a_linked_environment(uv_project, tmp_path, isolation):
    shell(uv_project, f"UV_PROJECT_ENVIRONMENT={tmp_path}/env uv sync --offline && ln -s {tmp_path}/env .venv")
    before = snapshot(tmp_path / "env")

    assert answer(experiment(uv_project, "uv run python -m unittest", "src/cart/__init__.py")) == "supports"
    assert snapshot(tmp_path / "env") == before


def test_a_plain_install_of_the_project_is_not_mistaken_for_its_source(uv_project, isolation):
    shell(uv_project, "uv sync --offline --no-editable")

    assert answer(experiment(uv_project, "python -m unittest", "src/cart/__init__.py")) == "inconclusive"


JS_TEST = """\
const { test } = require("node:test");
const { rate } = require("@shop/cart");
test("rate", () => require("node:assert").ok(rate > 0.85));
"""


@pytest.fixture
def workspace(root, needs):
    needs("npm", "node")

    def make(main):
        packages = {
            "": {
                "private": True,
                "workspaces": ["packages/*"],
                "scripts": {"test": "node --test packages/app/app.test.js"},
            },
            "packages/cart/": {"name": "@shop/cart", "version": "1.0.0", "main": main},
            "packages/app/": {"name": "app", "version": "1.0.0", "dependencies": {"@shop/cart": "*"}},
        }
        files = {f"{folder}package.json": json.dumps(package) for folder, package in packages.items()}
        files |= dict.fromkeys(("packages/cart/index.js", "packages/cart/dist/index.js"), "exports.rate = 0.9;\n")
        shell(repository(root, files | {"packages/app/app.test.js": JS_TEST}), "npm install --offline --no-audit")
        return root

    return make


@pytest.mark.parametrize(
    ("main", "content", "expected", "said"),
    [
        ("index.js", "exports.rate = 0.8;\n", "supports", "1 test fails without"),
        ("index.js", "exports.rate = 1;\n", "contradicts", "do not cover"),
        ("index.js", "require('./absent');\n", "supports", "only breaks an import"),
        ("dist/index.js", "exports.rate = 0.8;\n", "inconclusive", "canary"),
    ],
)
def test_an_npm_workspace(workspace, isolation, main, content, expected, said):
    result = experiment(workspace(main), "npm test", "packages/cart/index.js", content)

    assert answer(result) == expected
    assert said in result.outcome.text


def crate(rate):
    return f"pub const RATE: u32 = {rate};\n#[test]\nfn rate() {{ assert!(RATE > 85); }}\n"


@pytest.mark.parametrize("shared_by", ["nothing", "variable", "settings", "command"])
def test_cargo_builds_the_reverted_file_and_spoils_no_target(root, tmp_path, isolation, needs, monkeypatch, shared_by):
    needs("cargo")
    repository(
        root, {"Cargo.toml": '[package]\nname = "cart"\nversion = "1.0.0"\nedition = "2021"\n', "src/lib.rs": crate(90)}
    )
    shared, command = tmp_path / "shared", "cargo test --lib"
    if shared_by == "variable":
        monkeypatch.setenv("CARGO_TARGET_DIR", str(shared))
    elif shared_by == "settings":
        put(root, {".cargo/config.toml": f'[build]\ntarget-dir = "{shared}"\n'})
    elif shared_by == "command":
        command = f"CARGO_TARGET_DIR={shared} {command}"
    shell(root, command)
    before = snapshot(shared)

    result = experiment(root, command, "src/lib.rs", crate(80))

    assert result.outcome.headline == "1 test fails without the change"
    assert snapshot(shared) == before


@pytest.mark.parametrize(("rate", "said"), [("95", "do not cover"), ("absent", "only breaks an import or the build")])
def test_cargo_tells_an_idle_change_from_a_broken_build(root, needs, rate, said):
    needs("cargo")
    repository(
        root, {"Cargo.toml": '[package]\nname = "cart"\nversion = "1.0.0"\nedition = "2021"\n', "src/lib.rs": crate(90)}
    )

    assert said in experiment(root, "cargo test --lib", "src/lib.rs", crate(rate)).outcome.text


GO_TEST = 'package cart\nimport "testing"\nfunc TestRate(t *testing.T) { if Rate < 85 { t.Fatal("low") } }\n'


@pytest.fixture(scope="session")
def go_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("go-cache")


GO_CASES = [("80", "1 test fails without"), ("95", "do not cover"), ("absent", "only breaks an import or the build")]


# Under Landlock each experiment compiles the standard library anew, so one case must do.
@pytest.mark.parametrize(
    ("isolation", "rate", "said"),
    [*((each, *case) for each in ("bubblewrap", "copy") for case in GO_CASES), ("landlock", *GO_CASES[0])],
    indirect=["isolation"],
)
def test_go_replays_no_cached_result(root, isolation, needs, monkeypatch, go_cache, rate, said):
    needs("go")
    monkeypatch.setenv("GOCACHE", str(go_cache))
    repository(
        root,
        {"go.mod": "module cart\ngo 1.20\n", "cart.go": "package cart\nconst Rate = 90\n", "cart_test.go": GO_TEST},
    )
    assert "(cached)" in shell(root, "go test ./... && go test ./...").stdout
    before = sorted(os.walk(go_cache))

    result = experiment(root, "go test ./...", "cart.go", f"package cart\nconst Rate = {rate}\n")

    assert said in result.outcome.text
    assert not any("(cached)" in run.output for run in result.record.baseline + result.record.intervention)
    assert isolation == "copy" or sorted(os.walk(go_cache)) == before


def test_go_counts_no_tests_and_is_still_compared_test_by_test(root, needs, monkeypatch, go_cache):
    needs("go")
    monkeypatch.setenv("GOCACHE", str(go_cache))
    put(
        root,
        {"go.mod": "module cart\ngo 1.20\n", "cart.go": "package cart\nconst Rate = 80\n", "cart_test.go": GO_TEST},
    )

    result = experiment(root, "go test ./...", "cart.go", "package cart\nconst Rate = 90\n")

    assert "1 test fails with the change to cart.go and not without it: TestRate" in result.outcome.text
