import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_verifiers.redaction import MASK, redact, secret_spans

# Put together here, so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5" * 4
TOKENS = [
    *(start + BODY for start in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk-proj-", "sk_live_")),
    *(start + BODY for start in ("AIza", "ya29.", "xoxb-", "npm_", "hf_", "pypi-AgE", "whsec_", "dop_v1_", "hvs.")),
    "AKIA" + BODY.upper()[:16],
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    f"SG.{BODY[:22]}.{BODY}",
]
KEY = "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{BODY}\n{BODY}\nxy==\n-----END OPENSSH PRIVATE KEY-----"


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_shape(token):
    assert redact(f"using {token} now") == f"using {MASK} now"
    assert redact(json.dumps(f"first\n{token}")) == json.dumps(f"first\n{MASK}")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("postgres://app:{}@db:5432/app", "hunter2"),
        ("postgres://app:{}@db/app", "p@ss/w0rd"),
        ("redis://:{}@cache", "hunter"),
        ("https://{}@example.com/a.git", BODY),
        ("https://example.com/a?access_token={}&page=2", "abcdef123"),
        ("export API_KEY={} && make", "abc"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalr/K7MDENG+bPx"),
        ("aws_secret_access_key = {}", "wJalr/K7MDENG+bPx"),
        ("STRIPE_KEY={}", "abcdef123456"),
        ("DB_PASS='{}' make test", "two words"),
        ("PGPASSWORD={} psql", "postgres"),
        ("DB_PASSWORD={}", "1234"),
        ("password={}", "my_secret_password"),
        ("password={} user=app", "correcthorsepassword"),
        ("Server=db;Password={};", "Hunter"),
        ("password: {}\n", "hunter"),
        ('{{"client_secret": "{}", "id": 1}}', "abcdefgh"),
        ('{{\\"apiKey\\": \\"{}\\"}}', "abcdefgh"),
        ('token: str = "{}"', "abcdefgh"),
        ("//host/:_authToken={}", "abcdef123"),
        ("curl -H 'Authorization: Bearer {}'", "abcdefgh"),
        ("curl -H 'X-Api-Key: {}'", "abcdef123"),
        ("curl -u app:{} https://example.com", "hunter2"),
        ("Cookie: session={}", "abcdef123456"),
        ("deploy --token {} --force", "abcdef123"),
        ("deploy --password={}", "hunter"),
        ("mysql -u app -p{} app", "hunter2"),
        ("İ password = '{}'", "hunter2"),
    ],
)
def test_a_secret_is_known_by_its_place(template, secret):
    assert redact(template.format(secret)) == template.format(MASK)


def test_a_private_key_goes_whole_even_when_its_end_is_cut_off():
    assert redact(f"key:\n{KEY}\ndone") == f"key:\n{MASK}\ndone"
    assert redact(json.dumps(KEY)) == json.dumps(MASK)
    assert redact(KEY.partition("xy==")[0] + "$ ls") == f"{MASK}\n$ ls"


@pytest.mark.parametrize(
    "text",
    [
        "Committed as 3fa9c1e, after 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256:" + "ab12" * 16,
        "FAILED tests/test_token.py::test_password_reset_token - assert 1 == 2",
        "tests/test_auth.py::test_login[token=None] PASSED",
        "test auth::token::tests::rejects_secret ... ok",
        "--- PASS: TestToken (0.00s)",
        "--- PASS: TestOAuth2Token/expired_v2 (0.00s)",
        "test_invalid_token: FAILED",
        "--- FAIL: TestSecret\n    token_test.go:12: invalid token: signature mismatch",
        "task-runner-configuration-for-all-packages",
        "max_tokens=4096, token = request.headers.get('x')",
        "def login(password: str, token: Token | None = None):",
        "connect(password=password, token=self.token)",
        "API_KEY=$API_KEY TOKEN=${TOKEN} PASSWORD=<your password>",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "PWD=/home/dev/app",
        "SORT_KEY=name PRIMARY_KEY = 'id'",
        "SyntaxError: Unexpected token: '}'",
        "Use the --token flag to log in",
        "git@example.com:app/a.git and http://localhost:3000/@app/web",
    ],
)
def test_hashes_test_names_code_and_prose_stay_readable(text):
    assert redact(text) == text


PIECES = [*TOKENS[:4], KEY, "password", "TOKEN", "=", ": ", '"', "\\", " ", "\n", "://", "@", "abc123def", "İ"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_spans_are_ordered_and_apart(text):
    edges = [edge for span in secret_spans(text) for edge in span]

    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_redacting_again_changes_nothing():
    once = redact(f"TOKEN=abc123 password: 'a b' https://a:b@c {TOKENS[0]} --token abc123def {KEY}")

    assert redact(once) == once


@pytest.mark.parametrize("filler", ["a", "token=a.", "-eyJ", "-----BEGIN PRIVATE KEY"])
def test_a_secret_is_found_after_a_line_of_two_megabytes(filler):
    """A pattern that took quadratic time would not finish."""
    assert redact(filler * (2_000_000 // len(filler)) + f"\n$ use {TOKENS[0]}").endswith(f"$ use {MASK}")


def test_any_kind_of_space_ends_a_value():
    assert "hunter2" not in redact("token=${X}\u3000password=hunter2Secret9")
