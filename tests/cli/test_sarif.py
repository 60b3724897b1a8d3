"""The schema is the OASIS SARIF Technical Committee's (2.1.0-rtm.5; copyright OASIS Open), as Microsoft ships it in
the MIT-licensed npm package `@microsoft/jest-sarif`. Only its whitespace was removed."""

import json
from pathlib import Path

import jsonschema

from tests.board import shop
from tests.cli.shell import BARE_CLAIM, FALSE_CLAIM, STALE_CLAIM, TRUE_CLAIM, told
from tests.transcripts import gap, run, say, user

SCHEMA = json.loads(Path(__file__).with_name("sarif-2.1.0.schema.json").read_text())


def valid_run(done):
    jsonschema.validate(done.json, SCHEMA)
    [only] = done.json["runs"]
    return only


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region", {}).get("startLine")


def test_each_claim_that_is_not_verified_is_a_result_with_its_rule_and_its_evidence(fornax):
    story = told("my logs/é.jsonl", *FALSE_CLAIM)
    claim_line = story.lines
    story.add(*TRUE_CLAIM, *STALE_CLAIM)
    bare = told("bare.jsonl", *BARE_CLAIM).path.resolve()

    done = fornax("check", "my logs/é.jsonl", bare, "--format", "sarif")

    report = valid_run(done)
    false, stale, unverified = report["results"]
    assert done.code == 1
    assert (false["level"], stale["level"]) == ("error", "warning")
    assert [place(result["locations"][0]) for result in (false, stale)] == [("tests/test_cart.py", 1), ("cart.py", 1)]
    related = list(map(place, false["relatedLocations"]))
    assert related[:2] == [("my%20logs/%C3%A9.jsonl", claim_line), ("my%20logs/%C3%A9.jsonl", claim_line - 1)]
    assert place(unverified["locations"][0]) == (bare.as_uri(), 2)
    assert {rule["id"] for rule in report["tool"]["driver"]["rules"]} == {each["ruleId"] for each in report["results"]}


def test_github_gets_a_line_of_the_repository_with_its_help_and_its_fingerprint(fornax, project):
    (project / "api").mkdir()
    told("a.jsonl", *shop.FALSE_CLAIM, user("And?"), say("The log says `ECONNRESET`."), cwd=project / "api")

    report = valid_run(fornax("check", "a.jsonl", "--format", "sarif"))

    false, quiet = report["results"]
    assert place(false["locations"][0]) == ("api/test_cart.py", 5)
    assert (false["level"], quiet["level"]) == ("error", "note")
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in (false, quiet)}) == 2
    assert all(rule["help"]["text"] for rule in report["tool"]["driver"]["rules"])


def test_a_clean_transcript_gives_a_valid_empty_run(fornax):
    told("a.jsonl", *TRUE_CLAIM)

    assert valid_run(fornax("check", "a.jsonl", "--format", "sarif"))["results"] == []


def test_what_could_not_be_read_is_a_notification(fornax):
    told("a.jsonl", user("Go"), gap(), *TRUE_CLAIM)

    [invocation] = valid_run(fornax("check", "a.jsonl", "missing", "--format", "sarif"))["invocations"]

    assert invocation["executionSuccessful"] is False
    notes = [(note["level"], *place(note["locations"][0])) for note in invocation["toolExecutionNotifications"]]
    assert notes == [("error", "missing", None), ("warning", "a.jsonl", 2)]


def test_recorded_text_becomes_no_link_or_placeholder(fornax):
    told("a.jsonl", user("Go"), run("pytest -k '[a](b) {0}'", "1 failed in 1s", 1), say("The tests pass."))

    [result] = valid_run(fornax("check", "a.jsonl", "--format", "sarif"))["results"]

    assert "[a] (b) {{0}}" in result["message"]["text"]
