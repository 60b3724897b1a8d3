import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_verifiers.redaction import MASK, redact, secret_spans
from fornax_verifiers.text import plain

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


NAMED = [
    "GITHUB_TOKEN_CI={}",
    "export SLACK_TOKEN_FOR_ALERTS='{}'",
    "apiKeyStaging: {}",
    "API_KEYS={}",
    "**Password:** {}",
    "- **API key**: `{}`",
    "| Client secret | {} |",
    "API key: {}",
    "Access token (read-only): {}",
    "Password for user admin: {}",
    "The password is {}.",
    "I set the API key to `{}` for now",
    "Your token:\n  {}",
    "aws configure set aws_secret_access_key {} --profile dev",
    "npm config set //host/:_authToken {}",
    "gh secret set DEPLOY_TOKEN --body {}",
    "CREATE USER app WITH PASSWORD '{}';",
    "CREATE USER app IDENTIFIED BY '{}';",
    "<password>{}</password>",
    '<wsse:Password Type="text">{}</wsse:Password>',
    '<add key="ApiKey" value="{}"/>',
    "<key>Token</key>\n\t<string>{}</string>",
    "ENV API_KEY {}",
    "ENV STRIPE_KEY {}",
    'setx API_TOKEN "{}"',
    "- name: DB_PASSWORD\n  value: {}\n- name: PORT",
    '    12→  - name: API_TOKEN\n    13→    value: "{}"',
    "+  - name: CLIENT_SECRET\r\n+    value: {}",
    '{{"name": "API_KEY", "value": "{}"}}',
    'monkeypatch.setenv("API_KEY", "{}")',
    "secret: |\n  {}",
    "machine example.com login dev password {}",
    "requirepass {}",
    "redis-cli -h cache -a {} ping",
    "echo {} | docker login -u dev --password-stdin",
    "aws\nconfigure\nset\naws_secret_access_key\n{}",
    '"auth": "{}"',
]
OPAQUE = [
    "Zq8vT3nLw5Xk2RbY",
    "wJalrXUtnFEMI/K7MDENG+bPxRfiCYzQ",
    "k9d2m4x7q1w8e5r3",
    "5f4dcc3b5aa765d61d8327deb882cf99",
]


@pytest.mark.parametrize("template", NAMED)
def test_an_opaque_value_near_a_name_goes(template):
    for secret in OPAQUE:
        assert redact(template.format(secret)) == template.format(MASK)
        assert secret not in redact(json.dumps(template.format(secret))) or template.startswith("aws\n")
    assert redact(template.format(MASK)) == template.format(MASK)


@pytest.mark.parametrize(
    "template",
    [
        "DB_PASSWORD_STAGING={}",
        "**Password:** {}",
        "ALTER ROLE app PASSWORD '{}'",
        "<password>{}</password>",
        "ENV DB_PASSWORD {}",
        "aws configure set aws_secret_access_key {}",
        "- name: DB_PASSWORD\n  value: {}",
    ],
)
@pytest.mark.parametrize("secret", ["swordfish", "correct-horse-battery", "Tr0ub4dor&3", "9fceb02d" * 5])
def test_a_value_that_is_bound_to_its_name_need_not_look_random(template, secret):
    assert redact(template.format(secret)) == template.format(MASK)


@given(st.sampled_from([*NAMED, "using ghp_{}"]), st.data())
def test_colour_codes_hide_nothing_wherever_they_fall(template, data):
    text = template.format(OPAQUE[0])
    for place in sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=1, max_size=4)), reverse=True):
        text = text[:place] + data.draw(st.sampled_from(["\x1b[1;31m", "\x1b[m\x1b[K", "\x9b0m"])) + text[place:]

    assert plain(redact(text)) == plain(redact(template.format(OPAQUE[0])))


def test_colour_codes_that_json_spelled_out_hide_nothing():
    assert redact(json.dumps("\x1b[1mTOKEN\x1b[0m=\x1b[32mabc\x1b[0m")) == json.dumps(
        f"\x1b[1mTOKEN\x1b[0m=\x1b[32m{MASK}\x1b[0m"
    )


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
        "Fixed the token refresh in 3fa9c1e, and the password reset in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Rotate API key 3fa9c1e4b2",
        "password_hash: 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "cache_key: 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "TOKEN_URL=https://example.com/oauth2 PASSWORD_MIN_LENGTH=12 TOKEN_LIFETIME=86400000 SECRET_FILE=prod2.env",
        "Password: test_reset_v2_expires fails, and token TestOAuth2Refresh too",
        "test_api_key_v2 PASSED\ntest_password_sha256 PASSED",
        "**Password:** hashed with argon2id",
        "The token is base64 and the password is sha256-hashed",
        "API key: see src/v2/keys.ts:12",
        "Moved the token to feature/oauth2-login",
        "usage: login <token> <user2name>",
        "- name: TOKEN_TTL\n  value: 3600\n- name: API_KEY\n  valueFrom:\n    secretKeyRef:",
        "tokenizer: cl100k_base, input_tokens: 123456789, jsonwebtoken 9.0.2",
        "\x1b[32mtoken\x1b[0m: \x1b[1mexpired\x1b[0m",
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


@pytest.mark.parametrize(
    "filler", ["a", "token=a.", "\x1b[0m" + "a" * 20, "key_" + "a" * 999, "-eyJ", "-----BEGIN PRIVATE KEY"]
)
def test_a_secret_is_found_after_a_line_of_two_megabytes(filler):
    """A pattern that took quadratic time would not finish."""
    assert redact(filler * (2_000_000 // len(filler)) + f"\n$ use {TOKENS[0]}").endswith(f"$ use {MASK}")


def test_any_kind_of_space_ends_a_value():
    assert "hunter2" not in redact("token=${X}\u3000password=hunter2Secret9")
