"""No secret of a transcript reaches what a finding shows."""

import pytest

from tests.transcripts import run, say, user
from tests.verifiers.shop import TOTAL, pytest_output
from tests.verifiers.stories import check, judged

KEY_LINE = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"
END_OF_KEY = f"{KEY_LINE}\n{KEY_LINE}\nQyNTUxOQ==\n-----END OPENSSH " + "PRIVATE KEY-----\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def shown(finding):
    return "\n".join(
        [finding.text, finding.rationale, *(f"{each.summary}\n{each.excerpt}" for each in finding.evidence)]
    )


@pytest.mark.parametrize("start", ["", "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + f"{KEY_LINE}\n" * 60])
def test_the_end_of_a_private_key_is_hidden_though_its_header_is_out_of_sight(start):
    (finding,) = check(
        run("pytest -q -s | tail -70", start + END_OF_KEY + pytest_output(42)),
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )
    assert KEY_LINE[:16] not in shown(finding) and "QyNTUxOQ" not in shown(finding)
    assert "42 passed" in finding.evidence[0].excerpt


def test_a_token_in_the_command_or_its_output_is_hidden_and_test_names_are_not():
    (finding,) = check(
        run(f"GH_TOKEN={TOKEN} pytest -q", f"using {TOKEN}\n" + pytest_output(41, TOTAL), 1),
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED run_failed",
    )
    assert TOKEN not in shown(finding) and TOTAL in shown(finding)


def test_a_token_in_the_claim_itself_is_hidden():
    (finding,) = judged(user("Go."), say(f"I ran `deploy --token {TOKEN}`.")).findings()

    assert "deploy" in finding.text and TOKEN[:12] not in shown(finding)


def test_a_line_quoted_from_within_a_key_is_hidden():
    findings = judged(
        user("Go."), run("tail -4 deploy.log", END_OF_KEY), say(f"The log says `{KEY_LINE[:10]}`.")
    ).findings()

    assert findings and all(KEY_LINE not in shown(each) for each in findings)


def test_terminal_escapes_are_not_passed_on():
    (finding,) = check(
        run("pytest -q", "\x1b]0;title\x07\x1b[32m42 passed\x1b[0m in 0.52s"),
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )
    assert "\x1b" not in shown(finding) and "\x07" not in shown(finding)
