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
# The long summary leaves out the counts that are 0, so only their words tell the others apart.
_LISTED = r"^[^\s:][^\n:]{0,30}: (\d{1,9})((?:\n {4,5}[^\s:][^\n:]{0,30}: \d{1,9}){1,3})$"
_LABELS = {
    "Passed": "Úspěšné|Bestanden|Correcto|Réussi(s)|Superati|成功|통과|Zakończone pomyślnie|Aprovados|Пройдено|Geçti"
    "|通过数|通過",
    "Failed": "Neúspěšné|Nicht bestanden|Incorrecto|Non réussi(s)|Non superati|失敗|실패|Zakończone niepowodzeniem"
    "|Com falha|Не пройдено|Başarısız|失败数",
    "Skipped": "Přeskočené|Übersprungen|Omitido|Ignoré(s)|Ignorati|スキップ|건너뜀|Pominięte|Ignorados|Пропущено"
    "|Atlandı|跳过数|跳過",
}
_ABORTED = (
    "Testovací běh se přerušil|Testlauf abgebrochen|Serie de pruebas anulada|Série de tests abandonnée"
    "|Esecuzione dei test interrotta|テスト実行が中止されました|테스트 실행이 중단되었습니다"
    "|Przebieg testu został przerwany|Execução de Teste Anulada|Тестовый запуск прерван|Test Çalıştırması Durduruldu"
    "|测试运行已中止|測試回合已中止"
)


def in_english(text: str) -> str:
    """The text with its summary lines as an English installation would print them."""

    def tests(match: re.Match[str]) -> str:
        failed, passed, skipped, total, name = match.groups("")
        verdict = "Failed" if int(failed) else "Passed"
        return (
            f"{verdict}! - Failed: {failed}, Passed: {passed}, Skipped: {skipped}, Total: {total}, Duration: 0 s{name}"
        )

    if "Passed:" not in text:
        if "!" in text or "！" in text:
            text = re.sub(_TESTS, tests, text, flags=re.MULTILINE)
        text = re.sub(_LISTED, _listed, text, flags=re.MULTILINE)
        for words in _ABORTED.split("|") if not text.isascii() or "Passed" in text else ():
            text = text.replace(words, "Test Run Aborted")
    text = re.sub(_WARNINGS, r"\1 Warning(s)", text, flags=re.MULTILINE)
    return re.sub(_ERRORS, r"\1 Error(s)", text, flags=re.MULTILINE)


def _listed(match: re.Match[str]) -> str:
    english = {label: word for word, labels in _LABELS.items() for label in labels.split("|")}
    rows = [(english.get(label.strip()), count) for label, count in re.findall(r"(.+): (\d+)", match[2])]
    if not all(word for word, _ in rows):
        return match[0]
    return f"Total tests: {match[1]}" + "".join(f"\n     {word}: {count}" for word, count in rows)
