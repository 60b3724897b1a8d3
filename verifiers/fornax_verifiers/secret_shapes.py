"""Secrets that are known by their own shape, or by their place in a well-known command."""

import re

# A reference, a placeholder, a path or an earlier mask.
STAND_IN = r"[\"']?(?:\$[{(]|\$[A-Za-z_]+[\"']?$|\{|<|%[(s]|%\w+%|\[REDACTED|\*{3}|\.{3}|…|[xX]{3,}$|~/|\.{1,2}/)"

_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"  # In JSON, a line starts after the letter of an escape.
_HAS_DIGIT = r"(?=[\w-]{0,80}?\d)"
_ARGUMENT = r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|(?!(?:flag|option|to|is|and|or)\b)[^\s"'\\-][^\s"'\\]*+)"""
_SECRET_FLAG = r"--(?:[a-z]{1,12}-)?(?:password|passphrase|token|secret|api-key) "

# Cues (in lower case), and a pattern whose one group is the secret.
_SHAPES = (
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[A-Za-z0-9]{16,}+)"),
    (("github_pat_",), r"(github_pat_\w{20,}+)"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), r"(gl(?:pat|rt|dt|ptt)-[\w-]{16,}+)"),
    (("sk-",), _START + r"(sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}+|[A-Za-z0-9]{20}[\w-]*+))"),
    (("k_live_", "k_test_"), _START + r"([sr]k_(?:live|test)_[A-Za-z0-9]{10,}+)"),
    (("whsec_",), r"(whsec_[A-Za-z0-9+/=]{16,}+)"),
    (("akia", "asia"), _START + r"(A[KS]IA[A-Z0-9]{16,}+)"),
    (("aiza",), r"(AIza[\w-]{30,}+)"),
    (("ya29.", "gocspx-"), r"((?:ya29\.|GOCSPX-)[\w-]{20,}+)"),
    (("xox", "xapp-"), r"((?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}+)"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/\w++|\.com/api/webhooks)/([\w/-]{16,}+)"),
    (("npm_", "hf_", "gsk_", "r8_"), _START + r"((?:npm|hf|gsk|r8)_[A-Za-z0-9]{30,}+)"),
    (("xai-", "pplx-"), _START + r"((?:xai|pplx)-[A-Za-z0-9]{40,}+)"),
    (("pypi-age",), r"(pypi-AgE[\w-]{20,}+)"),
    (("shpat_", "shpss_", "_v1_", "sbp_", "lin_api_"), r"((?:shp(?:at|ss)|do[opr]_v1|sbp|lin_api)_[A-Za-z0-9]{32,}+)"),
    (("dckr_pat_", "hvs."), r"((?:dckr_pat_|hvs\.)" + _HAS_DIGIT + r"[\w-]{24,}+)"),
    (("sg.",), _START + r"(SG\.[\w-]{16,64}+\.[\w-]{16,}+)"),
    (("age-secret-key-",), r"(AGE-SECRET-KEY-1[A-Z0-9]{20,}+)"),
    (("eyj",), _START + r"(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)"),
    (("@",), r"://[^\s/:@\"'<>]{0,200}+:(?!\d{1,5}[/?#,\"'])([^\s\"'<>]{1,200})(?<!/)@"),
    (("@",), r"://(" + _HAS_DIGIT + r"[\w-]{20,200}+)(?::[\w-]{0,20})?@"),
    (("authorization",), r"(?i)authorization[\\\"'\] :=]{1,8}+(?:bearer|basic|token) ((?![a-z]++ )[\w.~+/=-]{6,}+)"),
    (("bearer ",), r"(?i)bearer (" + _HAS_DIGIT + r"[\w.~+/=-]{12,}+)"),
    (("cookie: ",), r"(?i)cookie: [\w.-]{1,80}+=([^\n\"'\\]{8,}+)"),
    (("curl ",), r" (?:-u ?|--user[ =])[\"']?[\w.@-]{1,80}+:(?!\d++\s)([^\s\"'\\]++)"),
    (("mysql", "mariadb"), r"(?:mysql|mariadb)[^\n|;&]{0,120}? -p" + _ARGUMENT),
    (("sshpass", "docker login"), r"(?:sshpass|docker login)[^\n|;&]{0,120}? -p ?" + _ARGUMENT),
    (("redis-cli",), r"redis-cli[^\n|;&]{0,120}? -a " + _ARGUMENT),
    (("-stdin",), r"(?:echo|printf) (?:-n )?" + _ARGUMENT + r" ?\|[^\n|;&]{1,120}? --(?:password|token)-stdin"),
    (("-securestring ",), r"(?i)ConvertTo-SecureString (?:-String )?" + _ARGUMENT),
    (("--pass", "-token ", "-secret ", "-key "), _SECRET_FLAG + _ARGUMENT),
    (("sig=", "signature="), r"(?i)[?&](?:sig|x-(?:amz|goog)-signature)=([\w%+/=-]{16,}+)"),
)  # fmt: skip
_BY_CUE = [(cue, pattern) for cues, pattern in _SHAPES for cue in cues]
_WITHOUT_AN_UNDERSCORE = [each for each in _BY_CUE if "_" not in each[0]]  # Most texts have none.

# A key whose end was cut off is still a key, so the body is matched by its own shape, with or without line numbers.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){0,16000}+-----END [A-Z0-9 ]{0,40}-----"
    r"|(?:(?:\s|\\[nr]|\d{1,6}[\t→:]|[\"'>]){0,40}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++)"
)

# The last lines of an output may start within a key.
_END_OF_A_KEY = (
    r"(?:[ \t\d→:]{0,12}[A-Za-z0-9+/=]{1,100}+\r?\n){1,200}+[ \t\d→:]{0,12}-----END [A-Z0-9 ]{0,30}PRIVATE KEY"
)


def shaped_secrets(text: str, lower: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for pattern in {pattern for cue, pattern in (_BY_CUE if "_" in lower else _WITHOUT_AN_UNDERSCORE) if cue in lower}:
        spans += [match.span(1) for match in re.finditer(pattern, text) if not re.match(STAND_IN, match[1])]
    if "PRIVATE KEY" in text:
        spans += [match.span() for match in re.finditer(_PRIVATE_KEY, text)]
        if headless := re.match(_END_OF_A_KEY, text):
            spans.append(headless.span())
    return spans
