"""Secrets that are known by a name near them.

The closer a value is bound to the name, the less it takes. What is assigned need only be a literal, what follows a
label must be opaque, and what merely stands a few words on must look random.
"""

import re
from collections.abc import Iterator

from fornax_verifiers.opaque_values import is_like_a_hash, is_opaque, is_random
from fornax_verifiers.secret_shapes import STAND_IN

Span = tuple[int, int]

_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "_pat", "identified ")
_BEFORE_A_CUE = 20  # No name has more letters before its cue than this.
# A vague word names a secret only now and then: most keys are those of a table or a cache.
_NAME = (
    r"(?=[aceiklmprst])"  # Most places fail this, which is far quicker than failing each word.
    r"(?:(?P<password>pass(?:word|wd|phrase|code|(?<=[_-]pass))|requirepass|pwd|identified (?:with \w{1,40} )?by)"
    r"|(?:api|access|account|secret|private|signing|encryption|master|licen[cs]e|auth|app|role)[ _-]?key"
    r"|secret|token|credential"
    r"|auth(?<=_auth)|(?P<vague>key|auth|pass|pat(?<=_pat))(?![a-z]{2}))(?!--)"
)
# What may follow in the same name and leave it the name of the secret itself, and what makes it that of something else.
_SAME_THING = r"(?:s(?<=credentials))?(?:[_-]?(?:base|value|prod|production|staging|dev|live|test|ci|old|new|\d{1,2}))*"
_OTHER_THING = (
    r"(?:id|name|file|path|dir|ur[il]|endpoint|type|kind|header|field|prefix|ref|arn|env|var|count|len|length|limit"
    r"|size|ttl|at|expiry|hash|sha\d*|digest|checksum|commit|version|algorithm|policy|pattern|regex)s?$"
)

_ASSIGNED = (
    r"(?:\\?[\"']\]?)?(?:: ?(?:str|string)(?= ?=))?(?P<sign>[ \t]{0,20}+(?::=|=>|=(?![=~])|:(?!:))[ \t]{0,20}+)"
    r"(?:\\?(?P<quote>[\"'])(?P<quoted>(?:(?!\\?(?P=quote))[^\n]){1,4000}+)"
    r"|(?P<bare>(?:[^\s\"'`,;&\\]|&(?![&\s]|\w{1,40}=)){1,4000}+))"
)
_MARKS = r"(?:\\?[\"']|[`*\])]){0,5}+"
_BLANK = r"(?:\s|\\[nrt]){0,60}+"
# In a numbered listing, a diff or a JSON string too.
_NEW_LINE = r"[ \t]{0,4}+(?:\r?\n|(?:\\r)?\\n)(?:[ \t]{0,8}+\d{1,6}(?:[\t→:|-]|\\t|\\u2192))?[+-]?[ \t]{0,60}+"
_LABELLED = (
    # A field that is named in one place and given in the next, or an element.
    rf"(?:(?P<field>{_MARKS},?(?:{_NEW_LINE}|[ \t]{{1,4}}+)?{_MARKS}(?:value|default){_MARKS} {{0,20}}+[:=] ?"
    rf"|</\w{{1,20}}>{_BLANK}<(?:value|string)>|(?P<element>(?: [^<>\n]{{1,80}}+)?>(?:<!\[cdata\[)?{_BLANK}))"
    # A label in prose, Markdown or a table, or the first of two arguments.
    rf"|(?P<label>{_MARKS}(?: \([\w -]{{1,30}}\)| for(?: [^\s:=]{{1,60}}+){{1,3}}?)?{_MARKS}"
    rf"(?: {{0,40}}+(?:=>|->|[:=|→│](?![:=|]))| (?:is|was)(?: now)?:?(?= )|(?: set)? to(?= )|(?<=[\"']),(?= ?\\?[\"']))"
    rf"(?:\*\*|__)?(?:(?: [|>]-?)?(?P<below>{_NEW_LINE}))?)"
    rf"|{_MARKS}(?=[ \t]))[ \t]{{0,40}}+(?:\*\*)?"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>(?:(?!\\?(?P=quote))[^\n]){1,4000}+)"
    r"|(?P<bare>(?:(?!\*\*|\]\]>)[^\s\"'`,;<|\\]){1,4000}+))"
)
_SETS_A_VARIABLE = r"(?:\b(?:ENV|ARG|setx|setenv|SetEnv)|(?:config(?:ure)?|secrets?) set|\bset -\w{1,3}) $"
# Up to four words, on the name's own line or, as in a list of arguments, alone on the next.
_NEARBY = r"(?:[^\s\\]{0,8}+(?: {1,4}[^\s\\]{1,4000}+){1,4}|\r?\n[^\s\\]{1,4000}+(?![^\r\n]))"

_EXPRESSION = r"[\[(!&*@:]|[A-Za-z_][\w.:?!>-]*+[(\[<]|[A-Za-z_]+(?:\??\.[A-Za-z_]\w*+)+[!)}\]]*$|\d{1,5}[.)}\]]*$"
_WORDS = frozenset(
    "none null nil undefined true false yes no on off str string int bool boolean number bytes any text write read "
    "required optional missing invalid expired empty unset set ok pass passed fail failed error skipped".split()
)


def has_a_name(lower: str) -> bool:
    return bool([cue for cue in _CUES if cue in lower])


def named_secrets(text: str, lower: str) -> list[Span]:
    spans: list[Span] = []
    done = 0
    for word in _names_in(lower) if has_a_name(lower) else ():
        if word.start() >= done and (name := _name_at(text, word)) and (span := name.secret()):
            spans.append(span)
            done = span[1]
    return spans


def _names_in(lower: str) -> Iterator[re.Match[str]]:
    """The cues are found several times sooner than the names, each of which holds one near its start."""
    cues, names, at = re.compile("|".join(_CUES)), re.compile(_NAME), 0
    while (cue := cues.search(lower, at)) and (word := names.search(lower, max(at, cue.start() - _BEFORE_A_CUE))):
        yield word
        at = word.end()


def _name_at(text: str, word: re.Match[str]) -> "_Name | None":
    """None if the word is only the start of another, as in `tokenizer`, or the whole names a file or a hash."""
    rest = re.split(r"[^\w-]", text[word.end() : word.end() + 40], maxsplit=1)[0]
    if re.match(r"(?!s(?![a-z]))[a-z]" if text[word.end() - 1].islower() else r"(?!S(?![A-Z]))[A-Z]{2}", rest):
        return None
    if rest and re.fullmatch(_OTHER_THING, re.split(r"[_-]|(?<=[a-z])(?=[A-Z])", rest)[-1].lower()):
        return None
    return _Name(text, word, word.end() + len(rest))


class _Name:
    """One mention of a secret's name, such as `GITHUB_TOKEN_CI`, in which `word` is `TOKEN`."""

    def __init__(self, text: str, word: re.Match[str], end: int) -> None:
        self.text, self.lower, self.end = text, word.string, end
        self.word = text[word.start() : word.end()]
        self.is_password, self.is_vague = bool(word["password"]), bool(word["vague"])
        self.is_exact = end == word.end() or bool(re.compile(_SAME_THING).fullmatch(self.lower, word.end(), end))
        before = text[max(word.start() - 80, 0) : word.start()]
        self.start = word.start() - len(re.split(r"[^\w.-]", before[::-1], maxsplit=1)[0])
        self.whole = text[self.start : end]

    def secret(self) -> Span | None:
        if (match := re.compile(_ASSIGNED).match(self.lower, self.end)) and self._is_assigned(match):
            return _value_of(match)
        if re.match(r"test_|Test[A-Z]", self.whole):
            return None
        if match := re.compile(_LABELLED).match(self.lower, self.end):
            start, end = _value_of(match)
            if not (match["quote"] or match["field"]):
                end = start + len(self.text[start:end].rstrip(".:)]}"))
            if _is_no_value(self.text[start:end]) or self.lower[start:end] == self.whole.lower():
                return None
            if self._is_labelled(match, self.text[start:end]):
                return start, end
        return None if self.is_vague else self._random_word_nearby()

    def _is_assigned(self, match: re.Match[str]) -> bool:
        """Whether the value is a literal, as opposed to code, prose or a test's result."""
        start, end = _value_of(match)
        value, is_upper = self.text[start:end], self.word.isupper()
        if _is_no_value(value):
            return False
        if self.word.lower().endswith(("pwd", "pass")) and (value.startswith("/") or value.isdigit()):
            return False  # The working directory, or a count of passing tests.
        if self.is_vague:
            return is_upper and "_" in self.whole and re.fullmatch(r"(?=.*\d)[\w+/=-]{12,}", value) is not None
        if not self.is_exact and not (is_upper and len(value) >= 8 and re.match(r"(?!\d+$|/|\w+://)", value)):
            return False
        if match["quote"]:
            return not value.startswith((" ", ",", ")")) and (self.is_password or len(value) >= 6)
        if match["sign"] == "=" and is_upper:
            return not re.match(r"[A-Za-z_][\w.]*+[(\[]", value)
        if re.match(_EXPRESSION, value) or re.fullmatch(r"test(?:_[a-z]+\d?){3,}", value):
            return False
        if re.search(r"\d", value):
            return self.is_password or len(value) >= 6
        # Letters alone may be a variable or the start of a sentence.
        following = self.text[end : end + 1]
        if following == "," or value.endswith((")", "}")) or value.lower() == self.word.lower():
            return False
        if match["sign"] == "=":
            return self.is_password or len(value) >= 8
        if following in (" ", ";") or not re.search(r"\w", value):
            return False
        is_long = is_upper or len(value) >= 16
        return (match["sign"].strip() == ":" and self.is_password) or (value.isalpha() and is_long)

    def _is_labelled(self, match: re.Match[str], value: str) -> bool:
        before = self.text[max(self.start - 20, 0) : self.start]
        if match["element"] and not re.search(r"<(?:\w+:)?$", before):
            return False
        is_set = not match["label"] and re.search(_SETS_A_VARIABLE, before)
        if self.is_vague:
            if self.whole.isupper() and "_" in self.whole:
                return len(value) >= 12 and is_opaque(value)
            return bool(match["field"] or match["label"]) and is_random(value) and not _is_an_id(value)
        if self.is_exact and (is_set or self._is_field(match) or self._is_given_password(match, before)):
            return not re.match(_EXPRESSION, value) and (self.is_password or len(value) >= 8 or is_opaque(value))
        if is_set or match["field"] or (match["label"] and not match["below"] and match["label"][-1] != "o"):
            return is_opaque(value) and (self.is_password or len(value) >= 8)
        # Only a space or a line's end binds it, which is enough after a password or after the name of a variable.
        is_variable = self.whole.isupper() or "_" in self.whole or self.whole.startswith("-")
        if is_like_a_hash(value):
            return (is_variable or bool(match["label"])) and len(value) > 12
        is_long = len(value) >= (7 if self.is_password else 12)
        return is_long and is_opaque(value) and ((self.is_password and not match["below"]) or not _is_wordy(value))

    def _is_field(self, match: re.Match[str]) -> bool:
        """In a usage line, `<token>` is a placeholder and not an element."""
        if match["element"]:
            return re.compile(rf"{_BLANK}(?:\]\]>)?</").match(self.text, match.end()) is not None
        return bool(match["field"])

    def _is_given_password(self, match: re.Match[str], before: str) -> bool:
        """As SQL quotes one, or as a label in bold gives one word."""
        if not self.is_password:
            return False
        if not match["label"]:
            is_sql = self.word.isupper() or " " in self.word or before.lower().endswith(("with ", "encrypted "))
            return is_sql and match["quote"] == "'" and self.text[self.end] == " "
        is_last = re.compile(r"[\"'`*]{0,3}[ \t]{0,4}(?:[\r\n]|\\n|$)").match(self.text, match.end())
        return "**" in match["label"] and ":" in match["label"] and not match["below"] and bool(is_last)

    def _random_word_nearby(self) -> Span | None:
        nearby = re.compile(_NEARBY).match(self.text, self.end)
        for word in re.compile(r"[^\s\"'`,;()<>*]{10,}").finditer(self.text, *nearby.span()) if nearby else ():
            value = word[0].rstrip(".:")
            if re.search(r"\[redacted|hash|sha\b|commit|digest|\bid\b", self.lower[self.end : word.end()]):
                break
            if word.start() > self.end and is_random(value) and not _is_an_id(value):
                return word.start(), word.start() + len(value)
        return None


def _value_of(match: re.Match[str]) -> Span:
    return match.span("quoted" if match["quote"] else "bare")


def _is_no_value(value: str) -> bool:
    return bool(re.match(STAND_IN, value)) or value.lower().rstrip(".)}]") in _WORDS


def _is_wordy(value: str) -> bool:
    """Whether it is made of words, like a branch or a function: `fix-oauth2-login`, `refreshTokenV2`."""
    return not is_random(value) and not re.search(r"\d{3}", value)


def _is_an_id(value: str) -> bool:
    """Whether it is another name's value, or holds a hash."""
    parts = [value, *re.split(r"[./_@-]", value)]
    return re.search(r"[=:]\w", value) is not None or any(map(is_like_a_hash, parts))
