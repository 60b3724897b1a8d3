"""The proof of one project in each language, under its real runner."""

import json
import os
from pathlib import Path

import pytest

from tests.experiments.proof import shops
from tests.experiments.proof.proving import change, expected, proof, states

RUNNERS = Path(__file__).parents[3] / ".tools/script-runners/node_modules"


@pytest.fixture
def runners(root, needs, monkeypatch):
    monkeypatch.setenv("PATH", f"{RUNNERS / '.bin'}{os.pathsep}{os.environ['PATH']}")
    needs("node", "vitest", "jest", "tsc")
    (root / "node_modules").symlink_to(RUNNERS)


def test_go(root, needs, monkeypatch, tmp_path):
    needs("go")
    monkeypatch.setenv("GOCACHE", str(tmp_path / "go-cache"))

    result = proof(root, *shops.GO, "go test ./...")

    assert states(result) == expected(shops.GO.after)
    assert change(result, "Total").tests == ("TestTotal", "TestTotal/cents")
    assert "the build breaks" in change(result, "Tax").reason


def test_rust(root, needs):
    needs("cargo")

    result = proof(root, *shops.RUST, "cargo test")

    assert states(result) == expected(shops.RUST.after)
    assert change(result, "discount").tests == ("tests::test_discount",)


def test_javascript_behind_npm_test(root, needs):
    needs("node", "npm")
    shop = shops.script("js", "node:test")
    shop.before["package.json"] = json.dumps({"type": "module", "scripts": {"test": "node --test"}})

    result = proof(root, *shop, "npm test")

    assert states(result) == expected(shop.after)
    assert change(result, "total").tests == ("total",)


def test_typescript_under_vitest_and_a_strict_compiler(root, runners):
    shop = shops.script("ts", "vitest")
    strict = "tsc --strict --noUnusedLocals --noUnusedParameters --allowUnreachableCode false --noEmit"
    script = f"{strict} --target es2020 --lib es2020 --types ./none src/cart.ts src/refunds.ts && vitest run"
    shop.before["package.json"] = json.dumps({"type": "module", "scripts": {"test": script}})
    shop.before["none.d.ts"] = ""

    result = proof(root, *shop, "npm test")

    assert states(result) == expected(shop.after)
    assert change(result, "total").tests == ("src/cart.test.ts > total",)


def test_commonjs_under_jest(root, runners):
    before = {"package.json": "{}", "cart.js": "exports.rate = () => 8;\n"}
    after = {
        "cart.js": "exports.rate = () => 9; // tested\nexports.tax = function () { return 1; }; // untested\n",
        "cart.test.js": "test('rate', () => expect(require('./cart').rate()).toBe(9));\n",
    }

    assert states(proof(root, before, after, "jest")) == expected(after)
