"""Cases and findings made to order, so that the evaluation's arithmetic is tested apart from the product."""

from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.doubts import Evidence
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Finding, Verdict
from tests.evals.packs import Case, Pack
from tests.transcripts import say

CLAIM = "The tests pass"
RUN = Evidence(Origin(1.0, "", 3), "pytest: 4 passed")


def label(verdict, quote=CLAIM, kind="tests", reasons=("no_run",)):
    return {"quote": quote, "kind": kind, "accept": [verdict], "reasons": reasons}


def case(*labels, id="one", category="cross_context", steps=(), message=CLAIM):
    return Case(id=id, category=category, why="An example.", steps=[*steps, say(message)], labels=labels)


def finding(verdict, start=0, text=CLAIM, kind="tests", reason="no_run", evidence=()):
    span = (start, start + len(text))
    return Finding(
        id=f"{kind}{span}",
        origin=Origin(2.0, "", 9),
        prose="message",
        span=span,
        text=text,
        kind=Kind(kind),
        verdict=Verdict(verdict),
        reason=reason,
        verifier="example_v1",
        rationale="An example.",
        evidence=evidence,
    )


def judged(name, *outcomes, layers=("D",)):
    """A pack of the (case, findings) pairs, and a run that gave those findings."""
    cases = [each.model_copy(update={"id": f"case-{number}"}) for number, (each, _) in enumerate(outcomes)]
    run = {each.id: dict.fromkeys(layers, found) for each, (_, found) in zip(cases, outcomes, strict=True)}
    return Pack(name, "digest", cases), run
