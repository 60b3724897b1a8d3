"""Python's linters, type checkers and formatters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Purpose, Report
from fornax_verifiers.output.checkers.checker import Checker, checker_report, place
from fornax_verifiers.output.results import N
from fornax_verifiers.output.scan import Passage, Reader

_PLACE = place("py", "pyi", "ipynb")
_ARROW = rf"\n *+--> (?P<path>[^\n:]++(?:(?<=\.py)|(?<=\.pyi)|(?<=\.toml))):(?P<line>{N})"
_CODED = _PLACE + r"(?P<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?P<message>.+)"
_ONLY_RUFF = r"^Found \d++ error|\[\*\] |^ *+--> "
_FILES = r"\d++ files?"

_CHECKERS = (
    Checker(
        "ruff",
        Purpose.LINT,
        ("Found … error…", "[*]"),
        findings=(
            _CODED,
            _PLACE + r"(?P<rule>SyntaxError|[a-z]++(?:-[a-z]++)++): (?:\[\*\] )?(?P<message>.+)",
            r"^(?P<rule>[A-Z]{1,5}\d{3,4}|(?!unformatted)[a-z]++(?:-[a-z]++)++):? (?:\[\*\] )?(?P<message>.++)"
            + _ARROW,
        ),
        closings=(
            rf"^Found \d++ errors? \(\d++ fixed, (?P<errors>{N}) remaining\)\.$",
            rf"^Found (?P<errors>{N}) errors?\.\n(?:\[\*\] \d++ fixable|No fixes available).*",
        ),
        shared_closing=rf"^Found (?P<errors>{N}) errors?\.$",
        rivals=("flake8", "biome", "tsc", "ty"),
        requires=_ONLY_RUFF,
    ),
    Checker(
        "flake8",
        Purpose.LINT,
        tuple(f"….py:…: {letter}…" for letter in "EFWC"),
        findings=(_CODED,),
        rivals=("ruff",),
        unless=_ONLY_RUFF,
    ),
    Checker(
        "ruff format",
        Purpose.FORMAT,
        ("Would reformat:", "already formatted", "reformatted", "reformatted,", "left unchanged", "unformatted:"),
        findings=(r"^(?P<message>Would reformat): (?P<path>.+)", r"^unformatted: (?P<message>.++)" + _ARROW),
        closings=(
            rf"^(?P<errors>{N}) files? would be reformatted(?:, {_FILES} already formatted)?$",
            rf"^{_FILES} (?:already formatted|left unchanged|reformatted(?:, {_FILES} left unchanged)?)$",
        ),
        noun="unformatted file",
    ),
    Checker(
        "black",
        Purpose.FORMAT,
        ("would reformat", "reformatted.", "left unchanged.", "to reformat."),
        findings=(r"^(?P<message>would reformat) (?P<path>.+)",),
        closings=(
            rf"^(?:(?P<errors>{N}) files? would be reformatted|{_FILES} (?:reformatted|(?:would be )?left unchanged))"
            rf"(?:, {_FILES} (?:would be )?left unchanged)?(?P<failed>, {_FILES} "
            rf"(?:would fail|failed) to reformat)?\.$",
            rf"^(?P<failed>{_FILES} (?:would fail|failed) to reformat)\.$",
        ),
        noun="unformatted file",
    ),
    Checker(
        "isort",
        Purpose.FORMAT,
        ("Imports are incorrectly sorted",),
        findings=(r"^ERROR: (?P<path>.+?) (?P<message>Imports are incorrectly sorted.*)",),
        noun="unformatted file",
    ),
    Checker(
        "mypy",
        Purpose.TYPES,
        ("Success: no issues", "Found … file…", "….py… error:"),
        findings=(_PLACE + r"error: (?P<message>.+?)(?:  \[(?P<rule>[a-z-]++)\])?$",),
        closings=(
            r"^Success: no issues found in \d++ source files?$",
            rf"^Found (?P<errors>{N}) errors? in {_FILES} \((?:checked \d++ source|errors prevented).*",
        ),
    ),
    Checker(
        "pyright",
        Purpose.TYPES,
        ("informations", "information", "warnings, … note…", "- error:"),
        findings=(
            rf"^ *+(?P<path>\S.{{0,400}}?\.pyi?):(?P<line>{N}):\d++ - (?:error|(?P<warning>warning)): "
            r"(?P<message>.+?)(?: \((?P<rule>report\w++)\))?$",
        ),
        closings=(rf"^(?P<errors>{N}) errors?, (?P<warnings>{N}) warnings?, \d++ (?:information|note)s? ?$",),
    ),
    Checker(
        "ty",
        Purpose.TYPES,
        ("Found … diagnostic…", "error[… --> ….py:…"),
        findings=(
            r"^(?:error|(?P<warning>warning))\[(?P<rule>[a-z-]++)\]: (?P<message>.++)" + _ARROW,
            _PLACE + r"(?:error|(?P<warning>warning))\[(?P<rule>[a-z-]++)\] (?P<message>.+)",
        ),
    ),
    Checker(
        "pylint",
        Purpose.LINT,
        ("has been rated at", "************* Module"),
        findings=(_PLACE + r"(?P<rule>[CRWEF]\d{4}): (?P<message>.+)",),
        # A lower score may be above the project's threshold, so only its findings say what was wrong.
        closings=(r"^Your code has been rated at 10\.00/10.*",),
    ),
)


def read_all_checks_passed(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """Ruff and ty say the same, so the command line, or the command that make echoed, tells which is which."""
    hinted = [hint for hint in hints if hint in ("ruff", "ty")]
    endings = Passage(text).above(
        r"^(?:(All checks passed!)|Found \d++ (?:error|diagnostic)s?(?:\.| \(\d++ fixed.*)?)$"
    )
    for index, (line, above) in enumerate(endings):
        if not line[1]:
            continue
        names = [match[1] for match in above.every(r"\b(ruff|ty) check\b")] or hinted[: index + 1]
        is_ty = names[-1:] == ["ty"]
        tool, purpose = ("ty", Purpose.TYPES) if is_ty else ("ruff", Purpose.LINT)
        yield checker_report(tool, purpose, True, Counts(), (), line.span())


READERS = (*(checker.reader() for checker in _CHECKERS), Reader(read_all_checks_passed, ("All checks passed!",)))
