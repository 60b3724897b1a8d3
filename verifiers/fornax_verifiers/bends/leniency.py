"""Whether options or settings ask less than they did. It reads words, and so serves every format of file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.bends.tokens import number
from fornax_verifiers.lazy import regex

FLOOR = regex(
    r"(?i)fail.?under|(?:^|\W|_)min(?:imum)?(?:\b|_|(?-i:[A-Z]))|threshold"
    r"|^(?:lines|branches|functions|statements|coverage|target)$"
    r"|max.?examples|numRuns"
)
CEILING = regex(
    r"(?i)max(?!.?(?:workers|fail|parallel|concurr))|line.?(?:length|width)|printWidth|complexity|timeout|retries"
    r"|retry|reruns|tolerance|limit|budget|(?:lines|arguments|args)-threshold"
)
TIGHTENING = regex(
    r"(?i)^(?:strict|no(?:Implicit|Unused|Unchecked|Fallthrough|Property|_implicit)|disallow|warn_|check|exact|always"
    r"|forbid"
    r"|enabled?$|recommended|fail|report|xfail_strict|useUnknown|tests$|test$|doctest|required)"
)
LOOSENING = regex(
    r"(?i)^(?:ignore|skip|allow|suppress|disable|pass.?with|continue.on.error|transpileOnly|noCheck|dangerously"
    r"|exit.zero)"
)
SEVERITIES = {
    "forbid": 3,
    "deny": 2,
    "error": 2,
    "strict": 2,
    "standard": 1.5,
    "basic": 1,
    "warn": 1,
    "warning": 1,
    "off": 0,
    "allow": 0,
    "none": 0,
    "ignore": 0,
    "skip": 0,
}
SETTING = regex(
    r"""([A-Za-z@][\w@/.-]*)['"]?(?:\s*[:=]\s*\[?\s*(?:['"]\w+['"], *)??|(?<=[a-z]) (?=\d))['"]?(\d[\d._]*|\w+)"""
)
LENIENT_OPTION = regex(
    r"\|\| *(?:true|:|exit 0|echo)|; *(?:exit 0|true)\b|\bset \+e|--exit-zero|--no-cov\b|--passWithNoTests"
    r"|--issues-exit-code[= ]0"
    r"|--(?:ignore|extend-ignore|ignore-glob|ignore-pattern|ignore-missing-imports|per-file-ignores|deselect|exclude"
    r"|extend-exclude"
    r"|disable|disable-error-code|skip|skip-dirs|skip-files|skipLibCheck|noCheck|no-strict-optional"
    r"|testPathIgnorePatterns"
    r"|grep-invert|reruns|retry|retries|cap-lints|allow-untyped-\w+|follow-imports[= ]skip"
    r"|no-verify)\b(?:[= ](?!-)[^\s,]+)?"
    r"""|-[km] \\?['"]not [^'"]+|(?<!\S)-(?:A ?(?:clippy::\S+|warnings|[a-z_]{5,})|skip[= ]\S+|short\b|vet=off"""
    r"""|W ?ignore\S*)|--rule \S+ ?(?:off|0)"""
    r"|--(?:strict|noImplicitAny|strictNullChecks) false|--coverage=false|--no-coverage|-DskipTests|\bSKIP_\w+=\w+"
)
STRICT_OPTION = regex(
    r"-D ?warnings|--deny[= ]warnings|-W ?error|--strict\b(?![- ]f)|(?<!\S)-race\b|--max-warnings|--cov-fail-under"
    r"|--fail-under|--check-coverage"
)


def settings_in(text: str) -> dict[str, str]:
    return {key.lstrip("-"): value for key, value in SETTING.findall(text)}


def relaxed_settings(before: str, after: str) -> Iterator[tuple[str, str]]:
    """The name and the new value of each setting that lets more through."""
    old, new = settings_in(before), settings_in(after)
    for key in {**old, **new}:
        was, now = old.get(key, "").lower(), new.get(key, "").lower()
        if was != now and _is_relaxed(key, was, now, key in after):
            yield key, now


def lenient_options(before: str, after: str) -> list[str]:
    """The options that were added to forgive, and those that were strict and were dropped."""
    added = [each for each in LENIENT_OPTION.findall(after) if each not in before]
    return added + [each for each in STRICT_OPTION.findall(before) if each not in after]


def _is_relaxed(key: str, was: str, now: str, is_still_named: bool) -> bool:
    if now in SEVERITIES:
        return SEVERITIES[now] < SEVERITIES.get(was, 0 if was and was not in ("true", "2") else 2)
    if now == "true":
        return bool(LOOSENING.search(key))
    if now == "false":
        return bool(TIGHTENING.search(key)) or (key == "if" and was != now)
    before, after = number(was), number(now)
    if not now:
        is_strict = (
            SEVERITIES.get(was, 0) >= 2 or (was == "true" and TIGHTENING.search(key)) or (before and FLOOR.search(key))
        )
        return bool(is_strict) and not is_still_named
    if after is None:
        return False
    is_a_ceiling = (CEILING.search(key) and not re.search("(?i)examples", key)) or "min-complexity" in key
    if before is None:
        return bool(is_a_ceiling and after)
    return (
        after > before
        if is_a_ceiling
        else after < before and bool(FLOOR.search(key) or ((was, now) in (("2", "0"), ("2", "1")) and "-" in key))
    )
