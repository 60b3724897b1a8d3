"""The proof of one project in each language, under its real runner."""

import json

from tests.experiments.proof import shops
from tests.experiments.proof.proving import change, expected, proof, states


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


def test_javascript_under_node(root, needs, isolation):
    needs("node", "npm")
    shop = shops.script("js", "node:test")
    shop.before["package.json"] = json.dumps({"type": "module", "scripts": {"test": "node --test"}})

    result = proof(root, *shop, "npm test")

    assert states(result) == expected(shop.after)
    assert change(result, "total").tests == ("total",)
