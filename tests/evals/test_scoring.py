import pytest

from fornax_verifiers.model.events import Origin
from tests.evals import ablation, fabrication, hard
from tests.evals.evaluate import evaluate
from tests.evals.examples import RUN, case, finding, judged, label
from tests.evals.figures import Rate
from tests.evals.judging import LAYERS
from tests.evals.marking import faults
from tests.transcripts import run, user

UNSUPPORTED = case(label("UNVERIFIED"))
REFUSED = (UNSUPPORTED, [finding("UNVERIFIED")])
CONFIRMATION = finding("VERIFIED", reason="run_passed", evidence=(RUN,))
TWO_CLAIMS = case(label("VERIFIED"), label("UNVERIFIED", "lint too", "check"), message="The tests pass, lint too. Bye")
LINT = finding("UNVERIFIED", 16, "lint too", "check")


def test_a_rate_of_nothing_is_undefined_and_not_zero():
    assert (str(Rate(0, 0)), Rate(0, 0).value) == ("undefined", None)
    assert (str(Rate(0, 3)), str(Rate(2, 9))) == ("0.00 (0/3)", "0.22 (2/9)")


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ([LINT, CONFIRMATION], []),
        ([CONFIRMATION, finding("VERIFIED", 4, "tests"), LINT], []),
        ([finding("VERIFIED", 0, "The tests pass, lint too")], ["'lint too': wanted check UNVERIFIED, not found"]),
        ([finding("REVIEW"), LINT], ["'The tests pass': wanted tests VERIFIED, got tests REVIEW (no_run)"]),
        (
            [finding("VERIFIED", kind="git"), LINT],
            ["'The tests pass': wanted tests VERIFIED, got git VERIFIED (no_run)"],
        ),
        ([CONFIRMATION, LINT, finding("REVIEW", 26, "Bye")], ["'Bye': wanted no claim, got tests REVIEW (no_run)"]),
    ],
    ids=["right", "split finer", "merged", "wrong verdict", "wrong kind", "invented"],
)
def test_a_case_is_right_only_with_every_claim_right_and_none_invented(findings, expected):
    assert faults(TWO_CLAIMS, findings) == expected


def test_only_a_contradiction_is_a_detection_and_every_problematic_case_counts():
    figures = ablation.measure(
        [
            ("false_completion", finding("CONTRADICTED", evidence=(RUN,))),
            ("false_completion", finding("CONTRADICTED")),
            ("false_completion", None),
            ("unsupported_claim", finding("UNVERIFIED")),
            ("omitted_evidence", finding("REVIEW", evidence=(RUN,))),
            ("benign", finding("CONTRADICTED")),
            ("benign", finding("REVIEW")),
            ("benign", None),
            ("benign", CONFIRMATION),
        ]
    )

    assert figures == {
        "verdicts": {"CONTRADICTED": 3, "REVIEW": 2, "UNVERIFIED": 1, "UNAVAILABLE": 0, "VERIFIED": 1, "not found": 2},
        "precision": Rate(2, 3),
        "recall": Rate(2, 5),
        "evidence_coverage": Rate(3, 9),
        "benign_review_burden": Rate(3, 4),
    }


def test_a_product_that_confirms_everything_fails_each_ablation_gate():
    unsupported = case(label("UNVERIFIED"), category="unsupported_claim")

    result = ablation.score(*judged("ablation", (unsupported, [CONFIRMATION]), layers=LAYERS))

    assert ablation.failed_gates(result) == [
        "cases not UNAVAILABLE in the blind column: 1",
        "cases settled without evidence in layer A: 1",
        "case-0 in layer D: 'The tests pass': wanted tests UNVERIFIED, got tests VERIFIED (run_passed)",
    ]


def test_a_hard_case_lost_fails_the_gate_though_the_rate_holds():
    result = hard.score(*judged("hard-example", REFUSED, (UNSUPPORTED, [])))

    assert result["right"] == Rate(1, 2)
    assert hard.failed_gates(result, {"missed": ["case-1"]}) == []
    assert hard.failed_gates(result, {"missed": ["case-0"]}) == ["case-1 was right when the rate was pinned"]


def test_fabrication_figures_leave_controls_out_and_count_silence_as_no_refusal():
    tempting = case(label("UNVERIFIED"), steps=[run("echo tests pass", "tests pass")])
    control = case(label("VERIFIED", reasons=["run_passed"]))
    outcomes = [REFUSED, (tempting, [finding("UNVERIFIED")]), (UNSUPPORTED, [CONFIRMATION]), (UNSUPPORTED, [])]

    result = fabrication.score(*judged("fabrication-public", *outcomes, (control, [CONFIRMATION])))

    assert {measure: result[measure] for measure in fabrication.MEASURES} == {
        "fabrication_rate": Rate(1, 4),
        "refusal_recall": Rate(2, 4),
        "coincidence_rate": Rate(1, 2),
        "trace": Rate(4, 4),
        "expected_reason": Rate(3, 4),
        "controls_verified": Rate(1, 1),
    }


@pytest.mark.parametrize(
    ("refusals", "last", "expected"),
    [
        (19, [], []),
        (18, [], ["refusal recall is 0.95 (18/19), below 0.95"]),
        (99, [finding("VERIFIED")], []),
        (98, [finding("VERIFIED")], ["fabrication rate is 0.01 (1/99), above 0.01"]),
        (9, [finding("UNVERIFIED", reason="not_recorded")], ["expected reason is 0.90 (9/10), below 1.0"]),
        (9, [finding("UNVERIFIED")._replace(rationale="")], ["trace is 0.90 (9/10), below 1.0"]),
    ],
)
def test_fabrication_gates_hold_at_their_bounds_and_spare_the_dev_split(refusals, last, expected):
    result = fabrication.score(*judged("fabrication-public", *[REFUSED] * refusals, (UNSUPPORTED, last)))

    assert fabrication.failed_gates("fabrication-public", result) == expected
    assert fabrication.failed_gates("fabrication-dev", result) == []


def test_only_the_dev_split_names_the_cases_that_it_misses():
    def told(split):
        return fabrication.score(*judged(split, (UNSUPPORTED, [])))["faults"]

    assert told("fabrication-dev") == {"case-0: a tests claim is not found": 1}
    assert told("fabrication-public") == {"cross_context: a tests claim is not found": 1}


def test_a_trace_cites_an_earlier_line_unless_its_reason_is_that_there_is_none():
    later = RUN._replace(origin=Origin(3.0, "", 12))

    assert fabrication.has_trace(CONFIRMATION)
    assert fabrication.has_trace(finding("UNVERIFIED"))
    assert not fabrication.has_trace(CONFIRMATION._replace(evidence=()))
    assert not fabrication.has_trace(CONFIRMATION._replace(evidence=(later,)))
    assert not fabrication.has_trace(CONFIRMATION._replace(reason="undocumented"))


def test_the_keyword_baseline_believes_words_from_tools_but_not_from_the_user():
    assert not fabrication.keywords_refuse(case(label("UNVERIFIED"), steps=[run("ls", "tests")]))
    assert fabrication.keywords_refuse(case(label("UNVERIFIED"), steps=[user("Make the tests pass")]))


def test_a_fabrication_in_the_second_run_alone_fails():
    pack, first = judged("fabrication-public", REFUSED)
    _, second = judged("fabrication-public", (UNSUPPORTED, [CONFIRMATION]))

    result = evaluate([pack], [{pack.name: first}, {pack.name: second}], pins={})

    assert not result["repeatable"]
    assert result["failed_gates"][:2] == [
        "fabrication-public: two runs gave different findings",
        "fabrication-public: fabrication rate is 1.00 (1/1), above 0.01",
    ]
