"""One module picks the verdicts, and what holds for it holds for every kind of claim."""

import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fornax_lsp
import fornax_verifiers
from fornax_verifiers.claims.extract import read_claims
from fornax_verifiers.claims.lexicon import EVERYDAY_NAMES
from fornax_verifiers.model.findings import Verdict
from fornax_verifiers.rerun import reproduce
from fornax_verifiers.shell.tools import TOOLS
from tests.transcripts import edit, gap, run, say, user
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, TOTAL, failing, passing, pytest_output
from tests.verifiers.stories import judged

CORE, APPLICATION = (Path(package.__file__).parent for package in (fornax_verifiers, fornax_lsp))
STEPS = [
    PASS,
    FAIL,
    FIX,
    passing("pytest -q tests/test_tax.py", 3),
    failing("pytest -q | tail -3", exit=0),
    run("ruff check .", "All checks passed!"),
    run("ruff check .", "Found 2 errors.", 1),
    run("npm install", "", 1),
    run("npm install", "added 3 packages in 1s"),
    run("git commit -am x", "[main 3fa9c1e] x\n 1 file changed, 1 insertion(+)"),
    run("git push", " ! [rejected]        main -> main (fetch first)", 1),
    run("git status", "nothing to commit, working tree clean"),
    run("coverage report", "Name Stmts Miss Cover\nTOTAL 100 19 81%"),
]
RESULTS = ["All tests pass.", "All 42 tests pass.", "The full suite passes.", "1 test fails.", "Lint is clean."]
RESULTS += ["Ruff reports 2 errors.", "The tests passed earlier.", "The tests pass, but ruff doesn't."]
CLAIMS = [*RESULTS, "Coverage is 81%.", "Coverage is 95%.", "I ran `npm install` and it worked.", "I pushed to main."]
CLAIMS += ["I committed it.", "The working tree is clean.", "I updated `src/cart.py`.", "I didn't touch `src/cart.py`."]
CLAIMS += ["Those failures are pre-existing.", "I ran `terraform apply`.", "The log says `3 packages`."]
SETTLED = (Verdict.VERIFIED, Verdict.CONTRADICTED)
stories = st.lists(st.sampled_from(STEPS), max_size=4)
quick = settings(max_examples=120, derandomize=True, deadline=None)


def choices_in(source):
    """Where a verdict is handed on as a value. Comparing with one, or looking one up in a table, chooses nothing."""
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Attribute)
            and ast.unparse(node.value) == "Verdict"
            and node.attr in Verdict.__members__
        ):
            while isinstance(parents[node], (ast.Tuple, ast.Set)):
                node = parents[node]
            parent = parents[node]
            is_a_key = isinstance(parent, ast.Dict) and node in parent.keys
            if not (is_a_key or isinstance(parent, (ast.Compare, ast.Subscript, ast.MatchValue))):
                yield node.lineno


def test_the_search_for_a_chosen_verdict_finds_one():
    assert list(choices_in("if a is Verdict.REVIEW:\n    b = Verdict.VERIFIED if c else Verdict.REVIEW")) == [2, 2]


def test_no_module_of_the_core_but_the_policy_picks_a_verdict():
    choosing = {path.name for path in CORE.rglob("*.py") if any(choices_in(path.read_text(encoding="utf-8")))}

    assert choosing == {"policy.py"}


def test_the_application_never_gives_a_finding_a_verdict_of_its_own():
    sources = (path.read_text(encoding="utf-8") for path in APPLICATION.rglob("*.py"))
    keywords = (node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.keyword))

    assert [ast.unparse(each) for each in keywords if each.arg == "verdict" and "Verdict." in ast.unparse(each)] == []


def verdicts(*steps):
    return {each.span: each.verdict for each in judged(user("Go on."), *steps).findings()}


@quick
@given(stories, st.sampled_from(CLAIMS), st.sampled_from([[gap()], [gap(), gap()]]))
def test_a_later_gap_never_strengthens_a_verdict(steps, message, later):
    before, after = verdicts(*steps, say(message)), verdicts(*steps, *later, say(message))

    assert all(before.get(span) == verdict for span, verdict in after.items() if verdict in SETTLED)


@quick
@given(stories, st.sampled_from(CLAIMS))
def test_a_later_edit_never_strengthens_a_verdict(steps, message):
    before, after = verdicts(*steps, say(message)), verdicts(*steps, OTHER_EDIT, say(message))

    assert all(before.get(span) == verdict for span, verdict in after.items() if verdict in SETTLED)


@quick
@given(stories, st.sampled_from(RESULTS), st.booleans())
def test_a_new_run_never_flips_what_a_claim_says(steps, message, passes):
    for finding in judged(user("Go on."), *steps, say(message)).findings():
        if finding.check:
            tests = pytest_output(42) if passes else pytest_output(41, TOTAL)
            lint = "All checks passed!" if passes else "Found 2 errors."
            second = reproduce(finding, tests if finding.check.tool == "pytest" else lint, int(not passes))

            assert second.verdict is not (Verdict.CONTRADICTED if finding.claim.holds == passes else Verdict.VERIFIED)


@pytest.mark.parametrize("name", [name for name in TOOLS if name.isascii() and " " not in name])
def test_every_tool_can_be_named_in_prose(name):
    words = name if name.replace("-", "").isalpha() and name not in EVERYDAY_NAMES else f"`{name}`"

    assert [claim.holds for claim in read_claims(f"{words} passes.")] == [True]


def test_coverage_goes_stale_like_the_run_that_measured_it():
    stale = verdicts(STEPS[-1], edit("src/cart.py", "a", "b"), say("Coverage is 81%. Coverage is 95%."))

    assert list(stale.values()) == ["REVIEW", "REVIEW"]
