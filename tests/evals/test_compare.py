import json

import pytest

from tests.evals.compare import main
from tests.evals.figures import Rate, as_json


def pack(*missed, digest="same"):
    return {"sha256": digest, "right": Rate(20 - len(missed), 20), "missed": {id: ["a fault"] for id in missed}}


@pytest.fixture
def compare(tmp_path, capsys):
    def compare(before, after):
        for name, packs in {"before": before, "after": after}.items():
            (tmp_path / name).write_text(json.dumps(as_json({"hard": packs})))
        return main([str(tmp_path / "before"), str(tmp_path / "after")]), capsys.readouterr()

    return compare


@pytest.mark.parametrize(
    ("missed", "row", "status"),
    [
        ("a", "+0.10 ACCEPT", 0),
        ("abc", "+0.00 MARGINAL", 0),
        ("abcd", "-0.05 REJECT d", 1),
        ("d", "+0.10 REJECT d", 1),
    ],
    ids=["a gain", "no gain", "a loss", "a loss behind a gain"],
)
def test_each_pack_gets_its_change_and_a_decision(compare, missed, row, status):
    code, printed = compare({"quotes": pack(*"abc")}, {"quotes": pack(*missed)})

    assert " ".join(printed.out.splitlines()[2].split()).endswith(row)
    assert code == status


@pytest.mark.parametrize(
    ("after", "decision"),
    [
        ({"quotes": pack(), "clauses": pack("a")}, "ACCEPT"),
        ({"quotes": pack(), "clauses": pack("a", "b")}, "REJECT"),
        ({"quotes": pack()}, "REJECT"),
        ({"quotes": pack("a"), "clauses": pack("a"), "harder": pack()}, "MARGINAL"),
    ],
    ids=["one gains", "one gains and one loses", "one is dropped", "one is new"],
)
def test_the_last_line_decides_on_the_whole(compare, after, decision):
    _, printed = compare({"quotes": pack("a"), "clauses": pack("a")}, after)

    assert printed.out.splitlines()[-1] == decision


def test_an_edited_pack_cannot_be_compared(compare):
    code, printed = compare({"quotes": pack("a")}, {"quotes": pack(digest="other")})

    assert (code, printed.err) == (2, "error: quotes is not the same pack in both files\n")


@pytest.mark.parametrize("content", ["", "[]", '{"hard": {"quotes": {}}}'])
def test_a_file_that_is_no_result_is_named(tmp_path, capsys, content):
    path = tmp_path / "result.json"
    path.write_text(content)

    assert main([str(path), str(path)]) == 2
    assert f"{path} is not a result file" in capsys.readouterr().err
