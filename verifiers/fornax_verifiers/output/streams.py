"""Undoes the prefixes that task runners, containers, CI logs and `grep -n` put before each line."""

from __future__ import annotations

from bisect import bisect_right

from fornax_verifiers.output.patterns import pattern

_NUMBER = r"\d{1,7}[:-](?!\d+  )| {0,6}\d{1,7}\t"
_CI_LOG = r"(?:(?P<job>[^\t\n]{1,100}+)\t[^\t\n]{1,200}+\t)?\d{4}-\d\d-\d\dT[\d:.]{8,20}+Z(?: |$)"
_LEVELS = r"(?ai:info|warn|warning|error|debug|ok|gw\d+)\]"  # Maven, Prettier and pytest-xdist print these themselves.
_SCRIPT = r"(?:test|lint|build|check|type|format)[\w:-]{0,40}"
_LABELS = (
    r"(?P<turbo>[@\w/][@\w./-]{0,80}+(?::[a-z][\w-]{0,40}+){1,4}):(?: |$)",
    r"\[(?P<act>[^\]/\n]{1,80}+/[^\]\n]{1,80}+)\]   \|(?: |$)",
    rf"\[(?!{_LEVELS})(?P<task>[@\w][@\w:.-]{{0,60}}+(?:/[a-z][\w:./-]{{0,60}}+)?)\](?: (?!›)|$)",
    rf"(?P<workspace>[@\w.-]{{1,60}}+/[\w./-]{{1,80}}+ [a-z][\w:-]{{0,40}}|[a-z.][\w.-]{{0,40}}+ {_SCRIPT})"
    rf"(?::(?: |$)|(?=\$ ))",
    r"(?P<service>[\w.-]{1,60}[-_]\d{1,3}) {1,40}+\|(?: |$)",
    r"(?P<layer>#\d{1,4}) \d{1,5}\.\d{1,3}(?: |$)",
)
_PREFIX = rf"(?=\S| {{1,6}}\d)(?:\[stderr\] )?(?:{_NUMBER})?(?:{'|'.join(_LABELS)})?"
_PREFIX_IN_CI = rf"(?:\[stderr\] )?(?:{_CI_LOG}|{_NUMBER})?(?:{'|'.join(_LABELS)})?"
# prek and newer versions of lefthook indent the output of each hook.
_INDENTING = ("› lefthook v", "- exit code: 1\n\n  ")


class Stream:
    """The lines that share a label, without their prefixes."""

    def __init__(self, label: str, lines: list[tuple[int, str]]) -> None:
        self.label = label
        self.text = "\n".join(line for _, line in lines)
        self.is_whole = not label and len(lines) == 1 and not lines[0][0]  # Its positions are those of the output.
        self._origins = [origin for origin, _ in lines]
        self._starts = [0]
        for _, line in lines[:-1]:
            self._starts.append(self._starts[-1] + len(line) + 1)

    def in_output(self, span: tuple[int, int]) -> tuple[int, int]:
        """Where a stretch of this stream lies in the whole output."""
        return self._origin(span[0]), self._origin(span[1])

    def _origin(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        return self._origins[index] + position - self._starts[index]


def streams_of(text: str) -> list[Stream]:
    """One stream for each label, since tasks that run side by side interleave their lines."""
    lines: dict[str, list[tuple[int, str]]] = {"": []}
    position = 0
    indent = "(?:  )?" if any(cue in text for cue in _INDENTING) else ""
    source = _PREFIX_IN_CI if pattern(r"Z(?<=\dZ)(?: |$)").search(text) else _PREFIX
    # Starting with a newline lets the search jump from line to line. The one that is added to the text shifts each
    # match, so that it starts where its line does.
    for prefix in pattern(rf"\n{indent}{source}(?<!\n)").finditer("\n" + text):
        if prefix.start() > position:
            lines[""].append((position, text[position : prefix.start() - 1]))
        start = prefix.end() - 1
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        label = " ".join(filter(None, prefix.groups()))
        lines.setdefault(label, []).append((start, text[start:end]))
        if label and text.startswith("$ ", start):
            # When mise runs a single task, only the echoed command has the prefix.
            lines[""].append((start, text[start:end]))
        position = end + 1
    if position < len(text):
        lines[""].append((position, text[position:]))
    return [Stream(label, found) for label, found in lines.items() if found]


def is_numbered(text: str) -> bool:
    return pattern(r"\n\d{1,7}[:-]\S").search("\n" + text) is not None
