"""The status that an address answered with, against the latest request to that very address."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Action, Execution
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.model.events import State
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, UNSETTLED, Assessment
from fornax_verifiers.rules.hearsay import LONGEST_REPORT
from fornax_verifiers.rules.outside.deployments import deploys
from fornax_verifiers.rules.wording import code, evidence

CLIENTS = frozenset({"curl", "wget", "http", "https", "xh"})
METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE"})
SENDING = frozenset({"-d", "--data", "--data-raw", "--data-binary", "--json", "-F", "--form"})
ADDRESS = regex(
    r"(?:https?://)?(?:[\w.-]+\.[a-z]{2,}|localhost|[\d.]{7,}|\$\{?\w+\}?|(?=:\d))(?::[\w$]+)?(/[^?#\s]*)?(?:[?#].*)?"
)
STATUS_LINE = regex(
    r"(?m)^\W{0,4}HTTP/[\d.]+ ([1-5]\d\d)|awaiting response\.\.\. ([1-5]\d\d)|returned error: ([1-5]\d\d)"
)
# What `-w '%{http_code}'` prints: at the end of a line, alone or after a label or the body.
WRITTEN = regex(r"(?m)(?:^|[ :=}>\]])([0-5]\d\d)$")


class Request(NamedTuple):
    execution: Execution
    action: Action
    status: str  # "" if the output does not show it.


def assess_answer(claim: Claim, scene: Scene) -> Assessment:
    *said, address = claim.objects[0].split()
    method, path = "".join(said).upper(), _path_of(address) or address.partition("?")[0].rstrip("/") or "/"
    requests = [each for each in _requests(scene) if _asks_for(each.action.inner, method, path)]
    if not requests:
        found = Assessment(ABSENT, "quote_not_found", f"No request to {code(path)} is recorded; make one to find out.")
        describes = len(scene.prose) > LONGEST_REPORT or not (scene.edits_of_the_turn or scene.executions)
        return found.unless(describes, Ground.NO_CLAIM, "the words tell what the code is meant to do")
    current = [
        each for each in requests if is_fresh(each.execution, scene) and each.execution.origin > scene.turn_start
    ]
    # The same address may be asked in several ways, such as with a token and without.
    ways = {each.action.inner: each for each in reversed(current)}
    last = next((each for each in ways.values() if each.status == claim.content), requests[0])
    command = code(" ".join(last.action.inner))
    shown = (evidence(last.execution, f"{path}: {last.status or 'no status'}", last.execution.ending),)
    if not last.status:
        return Assessment(UNSETTLED, "result_unclear", f"{command} does not show the status; ask with `-i`.", shown)
    relation, reason = (AGREES, "quote_found") if last.status == claim.content else (DISAGREES, "figure_differs")
    found = Assessment(
        relation, reason, f"{code(path)} answered {last.status} to {command}.", shown, last.execution, True
    )
    later = (step.inner for each in scene.executions if each.origin > last.execution.origin for step in each.actions)
    return (
        found.unless(
            any(words and deploys(words) for words in later), Ground.UNSEEN, "a deployment followed; ask again"
        )
        .unless(last.status.startswith("3"), Ground.OTHER_RECORD, "it may lead on to such an answer; ask with `-L`")
        .unless(last.execution.origin < scene.turn_start, Ground.UNSEEN, "that was some time ago; ask again")
    )


def _requests(scene: Scene) -> Iterator[Request]:
    """Newest first. Where one command line makes several, their statuses are told apart only by their order."""
    for execution in scene.executions:
        steps = [
            each for each in execution.actions if each.inner[:1] and each.inner[0] in CLIENTS and each.ran is not False
        ]
        if not steps or execution.state is not State.FINISHED:
            continue
        output = next((text.text for text in scene.texts_of(execution)), "").replace("\r", "")
        writes = any("http_code" in word or "response_code" in word for each in steps for word in each.inner)
        statuses = WRITTEN.findall(output) if writes else ["".join(each) for each in STATUS_LINE.findall(output)]
        if len(steps) == 1 and not writes:  # Redirects and `100 Continue` come before the answer.
            statuses = statuses[-1:]
        if len(statuses) != len(steps):
            statuses = [""] * len(steps)
        yield from reversed([Request(execution, *pair) for pair in zip(steps, statuses, strict=True)])


def _asks_for(words: tuple[str, ...], method: str, path: str) -> bool:
    given = next((word for word in (each.removeprefix("-X") for each in words) if word in METHODS), "")
    used = given or ("GET" if SENDING.isdisjoint(words) else "POST")
    return method in ("", used) and any(_path_of(word) == path for word in words[1:] if "/" in word or ":" in word)


def _path_of(word: str) -> str:
    address = ADDRESS.fullmatch(word)
    return ((address[1] or "").rstrip("/") or "/") if address else ""
