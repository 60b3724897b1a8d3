"""Finds secrets by their shape or by the name that they are given.

There is no test of entropy, so commit hashes and test names stay readable. The hook imports this module on every tool
call: a pattern is compiled only once one of its cues is seen, and none takes more than linear time.
"""

import re

from fornax_verifiers.folding import folded

MASK = "[REDACTED]"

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
    (("--pass", "-token ", "-secret ", "-key "), _SECRET_FLAG + _ARGUMENT),
    (("sig=", "signature="), r"(?i)[?&](?:sig|x-(?:amz|goog)-signature)=([\w%+/=-]{16,}+)"),
)  # fmt: skip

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

_NAME_CUES = ("passw", "passphrase", "_pass", "-pass", "pwd", "secret", "token", "key", "credential", "_auth")
_ASSIGNMENT = (
    r"(?P<name>pass(?:word|wd|phrase)|[_-]pass|_?pwd|secret|token|credentials?|_auth"
    r"|(?:api|access|account|secret|private|signing|encryption|master|license|auth|app|role)[_-]?key|_key)"
    r"(?:_(?:base|value|prod|dev|live|\d{1,2}))?"
    r"(?:\\?[\"']\]?)?(?:: ?(?:str|string)(?= ?=))?(?P<sign>[ \t]{0,20}+(?::=|=>|=(?![=~])|:(?!:))[ \t]{0,20}+)"
    r"(?:\\?(?P<quote>[\"'])(?P<quoted>(?:(?!\\?(?P=quote))[^\n]){1,4000}+)"
    r"|(?P<bare>(?:[^\s\"'`,;&\\]|&(?![&\s]|\w{1,40}=)){1,4000}+))"
)
# A reference, a placeholder, a path or an earlier mask.
_STAND_IN = r"[\"']?(?:\$[{(]|\$[A-Za-z_]+[\"']?$|\{|<|%[(s]|%\w+%|\[REDACTED|\*{3}|\.{3}|…|[xX]{3,}$|~/|\.{1,2}/)"
_EXPRESSION = r"[\[(!&*@:]|[A-Za-z_][\w.:?!>-]*+[(\[<]|[A-Za-z_]+(?:\??\.[A-Za-z_]\w*+)+[!)}\]]*$|\d{1,5}[.)}\]]*$"
_WORDS = (
    "none null nil undefined true false yes no on off str string int bool boolean number bytes any text write read "
    "required optional missing invalid expired empty unset set ok pass passed fail failed error skipped"
)


def redact(text: str) -> str:
    """The text with each secret replaced by the mask."""
    spans = secret_spans(text)
    if not spans:
        return text
    pieces = []
    position = 0
    for start, end in spans:
        pieces += [text[position:start], MASK]
        position = end
    return "".join([*pieces, text[position:]])


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Where the secrets lie: in order, and without overlaps."""
    lower = folded(text)
    spans = [
        match.span(1)
        for pattern in _likely_shapes(lower)
        for match in re.finditer(pattern, text)
        if not re.match(_STAND_IN, match[1])
    ]
    if "PRIVATE KEY" in text:
        spans += [match.span() for match in re.finditer(_PRIVATE_KEY, text)]
        if headless := re.match(_END_OF_A_KEY, text):
            spans.append(headless.span())
    if ("=" in text or ":" in text) and any(map(lower.__contains__, _NAME_CUES)):
        spans += _assigned_secrets(text, lower)
    return _merged(spans) if spans else spans


def may_span_lines(text: str) -> bool:
    """Whether a secret in it may be known as one only by another line."""
    return "PRIVATE KEY" in text or "curl " in text.lower()


def _likely_shapes(lower: str) -> list[str]:
    return [pattern for cues, pattern in _SHAPES if any(cue in lower for cue in cues)]


def _assigned_secrets(text: str, lower: str) -> list[tuple[int, int]]:
    matches = re.finditer(_ASSIGNMENT, lower)
    return [match.span("quoted" if match["quote"] else "bare") for match in matches if _is_secret(text, match)]


def _is_secret(text: str, match: re.Match[str]) -> bool:
    """Whether the value is a literal, as opposed to code, prose or a test's result."""
    start, end = match.span("quoted" if match["quote"] else "bare")
    value = text[start:end]
    name = text[match.start() : match.end("name")]
    if re.match(_STAND_IN, value) or value.lower().rstrip(".)}]") in _WORDS.split():
        return False
    if name.lower().endswith(("pwd", "pass")) and (value.startswith("/") or value.isdigit()):
        return False  # The working directory, or a count of passing tests.
    if name.lower() == "_key":  # Most keys are those of a table or a cache.
        return name.isupper() and re.fullmatch(r"(?=.*\d)[\w+/=-]{12,}", value) is not None
    is_password = "pass" in name.lower() or "pwd" in name.lower()
    if match["quote"]:
        return not value.startswith((" ", ",", ")")) and (is_password or len(value) >= 6)
    if match["sign"] == "=" and name.isupper():
        return not re.match(r"[A-Za-z_][\w.]*+[(\[]", value)
    if re.match(_EXPRESSION, value):
        return False
    if re.search(r"\d", value):
        return is_password or len(value) >= 6
    # Letters alone may be a variable or the start of a sentence.
    following = text[end : end + 1]
    if following == "," or value.endswith((")", "}")) or value.lower() == name.lower():
        return False
    if match["sign"] == "=":
        return is_password or len(value) >= 8
    if following in (" ", ";"):
        return False
    return (match["sign"].strip() == ":" and is_password) or (value.isalpha() and (name.isupper() or len(value) >= 16))


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
