"""The .NET tools print in the user's language, but always in the same layout."""

from __future__ import annotations

import re

_COUNT = r"[^\n,:：]{1,30}[:：] *(\d{1,9})"
_COUNTS = "[,、，] ?".join([_COUNT] * 4)
_TESTS = rf"^[^\n!！]{{1,20}}[!！] +[-–] ?{_COUNTS}(?:[^\n]*( - \S+\.dll[^\n]*))?"
_WARNINGS = (
    r"^( +\d{1,9}) (?:Aviso\(s\)|Avertissement\(s\)|Warnung\(en\)|Advertencia\(s\)|Avvisi|个警告|個警告|個の警告)$"
)
_ERRORS = r"^( +\d{1,9}) (?:Erro\(s\)|Erreur\(s\)|Fehler|Errores|Errori|个错误|個錯誤|エラー)$"


def in_english(text: str) -> str:
    """The text with its summary lines as an English installation would print them."""

    def tests(match: re.Match[str]) -> str:
        failed, passed, skipped, total, name = match.groups("")
        verdict = "Failed" if int(failed) else "Passed"
        return (
            f"{verdict}! - Failed: {failed}, Passed: {passed}, Skipped: {skipped}, Total: {total}, Duration: 0 s{name}"
        )

    if "Passed:" not in text:
        text = re.sub(_TESTS, tests, text, flags=re.MULTILINE)
    text = re.sub(_WARNINGS, r"\1 Warning(s)", text, flags=re.MULTILINE)
    return re.sub(_ERRORS, r"\1 Error(s)", text, flags=re.MULTILINE)
