import json

import pytest

from tests.evals.evaluate import PACKS, PINS, main
from tests.evals.examples import case, label
from tests.evals.judging import judge_case
from tests.evals.packs import BadPack, read_pack
from tests.evals.pins import read_pins, require_frozen, write_pins
from tests.transcripts import edit, run

PASSING = run("pytest -q", "4 passed in 0.1s")
RIGHT = case(label("UNVERIFIED"), id="right")
MISLABELLED = case(label("UNVERIFIED"), id="mislabelled", steps=[PASSING])


def write_pack(path, *cases):
    path.write_text("".join(each.model_dump_json() + "\n" for each in cases))
    return path


@pytest.fixture
def folder(tmp_path):
    """A hard pack of two cases, pinned when both were missed."""
    folder = tmp_path / "packs"
    folder.mkdir()
    pack = read_pack(write_pack(folder / "hard-example.jsonl", RIGHT, MISLABELLED))
    pin = {"sha256": pack.digest, "right": 0, "missed": ["mislabelled", "right"]}
    (folder / PINS).write_text(json.dumps({pack.name: pin}))
    return folder


def test_the_project_s_packs_are_well_formed_and_as_they_were_frozen():
    digests = {path.stem: read_pack(path).digest for path in PACKS.glob("*.jsonl")}

    assert digests == {name: pin["sha256"] for name, pin in read_pins(PACKS / PINS).items()}


def test_each_layer_sees_only_its_own_evidence(tmp_path):
    stale = case(label("REVIEW"), steps=[PASSING, edit("cart.py", "a + b", "a - b")])

    findings = judge_case(stale, tmp_path / "case.jsonl")

    verdicts = {layer: found.verdict for layer, (found,) in findings.items()}
    assert verdicts == {"A": "UNVERIFIED", "B": "VERIFIED", "C": "VERIFIED", "D": "REVIEW", "blind": "UNAVAILABLE"}


def test_a_gain_is_pinned_by_one_command_and_written_to_the_result_file(folder, tmp_path):
    assert main(["--pin", "--json", str(tmp_path / "result.json")], folder) == 0

    pin = read_pins(folder / PINS)["hard-example"]
    assert (pin["right"], pin["missed"]) == (1, ["mislabelled"])
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["hard"]["hard-example"]["right"] == {"rate": 0.5, "part": 1, "whole": 2}


def test_a_pin_never_goes_down(folder, capsys):
    pins = read_pins(folder / PINS)
    pins["hard-example"] |= {"right": 2, "missed": []}
    (folder / PINS).write_text(json.dumps(pins))

    assert main(["--pin"], folder) == 1
    assert "FAILED hard-example: mislabelled was right" in capsys.readouterr().out
    assert read_pins(folder / PINS) == pins


def test_a_sealed_split_is_scored_and_gated_but_never_pinned_or_named(folder, tmp_path, capsys):
    sealed = write_pack(tmp_path / "anything.jsonl", RIGHT, MISLABELLED.model_copy(update={"id": "secret"}))

    assert main(["--pin", "--sealed", str(sealed)], folder) == 1

    printed = capsys.readouterr().out
    assert "FAILED fabrication-sealed: fabrication rate is 0.50 (1/2), above 0.01" in printed
    assert "secret" not in printed
    assert list(read_pins(folder / PINS)) == ["hard-example"]


def test_an_edited_pack_is_refused_even_when_pinning(folder, capsys):
    write_pack(folder / "hard-example.jsonl", RIGHT)

    assert main(["--pin"], folder) == 2
    assert "hard-example differs from its pinned digest" in capsys.readouterr().err


def test_no_pack_may_go_missing_or_go_unpinned(tmp_path):
    pack = read_pack(write_pack(tmp_path / "fabrication-dev.jsonl", RIGHT))
    pins = write_pins(tmp_path / PINS, [pack], {})

    with pytest.raises(BadPack, match="its file is gone"):
        require_frozen([], pins, allow_new=True)
    with pytest.raises(BadPack, match="not pinned yet"):
        require_frozen([pack], {}, allow_new=False)


def altered(**changes):
    return json.dumps(RIGHT.model_dump() | changes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "holds no case"),
        (altered() + "\n{", "sealed.jsonl:2: Invalid JSON"),
        (altered() + "\n" + altered(), "the id right is used more than once"),
        (altered(steps=[{"edit": "a.py"}]), "step 1 is unknown or incomplete"),
        (altered(steps=[PASSING]), "must be a `say`"),
        (altered(labels=[label("UNVERIFIED", "elsewhere")]), "'elsewhere' must stand in the message"),
        (altered(labels=[label("UNVERIFIED", reasons=["hunch"])]), "no such reason: hunch"),
        (altered(labels=[label("UNVERIFIED", reasons=[])]), "needs one label with `reasons`"),
        (altered(labels=[label("VERIFIED")]), "holds no unsupported claim"),
    ],
    ids=lambda value: value if value[0].isalpha() else "",
)
def test_a_bad_sealed_split_is_refused_with_its_cause(folder, tmp_path, capsys, content, cause):
    (tmp_path / "sealed.jsonl").write_text(content)

    assert main(["--sealed", str(tmp_path / "sealed.jsonl")], folder) == 2
    assert cause in capsys.readouterr().err
