"""Shares one exit status and one output out among the steps of a command line."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from itertools import islice, pairwise

from fornax_verifiers.shell.complaints import complains
from fornax_verifiers.shell.effects import READERS, is_opaque
from fornax_verifiers.shell.filters import SEARCHES, Filter, read_filter
from fornax_verifiers.shell.script import Call

# Steps that as good as never fail, so that a chain's failure is not theirs.
HARMLESS = frozenset(
    {"", "cd", "pushd", "popd", "echo", "printf", "export", "source", ".", "set", "true", "pwd", "sleep"}
)
PASS_THROUGH = frozenset({"cat", "tee", "less", "more", "sort", "uniq"})
COMPLAINERS = frozenset({("git", "add"), ("cargo", "fmt"), ("go", "build"), ("go", "vet")})
STATUS = re.compile(r"\$\?|\$\{\?\}|\$\{(?:PIPESTATUS\[0\]|pipestatus\[1\])\}")
COUNT = re.compile(r"(?m)^ *(\d{1,9})$")
NUMBER = re.compile(r"\d{1,9}")


class View(Enum):
    """How much of a step's output reached the record."""

    WHOLE = "whole"
    END = "end"  # `tail`.
    FILTERED = "filtered"  # Every line that its filters let through.
    START = "start"  # `head` alone.
    PIECE = "piece"  # Any other filter.
    NOTHING = "nothing"


@dataclass(slots=True)
class Outcome:
    output: str  # The narrowest piece of the output that holds all of this step's.
    ran: bool | None = None
    status: int | None = None
    view: View = View.WHOLE
    alone: bool = False  # No other step can have written to that piece.
    filters: tuple[Filter, ...] = ()
    lost_its_start: bool = False  # Besides its filters, a `tail` may have cut it.
    lost_runs: bool = False  # It ran several times, failure or not, and a `tail` may have cut the earlier ones.
    most_lines: int = 0  # What the `head` or `tail` that may have cut it lets through.
    counted: tuple[Filter, int] | None = None  # What a `grep -c` looked for, and how often it found that.
    is_heard: bool = False  # As in `share_out`.


def share_out(calls: list[Call], output: str, exit_code: int | None, *, is_heard: bool = False) -> list[Outcome]:
    """With `is_heard`, the line ran to its end, and the output holds every complaint that was not piped away."""
    if len(calls) == 1 and not calls[0].step.masked:
        return [Outcome(output, True, exit_code, View.NOTHING if calls[0].step.writes else View.WHOLE, True)]
    outcomes = [Outcome(output, is_heard=is_heard) for _ in calls]
    heads = [at for at, call in enumerate(calls) if call.step.joiner != "|" or not at]
    for at in heads:
        if calls[at].step.joiner == ";" and not calls[at].step.conditional:
            outcomes[at].ran = True
    _read_echoes(calls, outcomes, heads, output)
    pipelines = list(pairwise([*heads, len(calls)]))
    for head, end in pipelines:
        if calls[head].program in READERS and not is_opaque(calls[head]):
            continue  # It holds no check, so nobody asks how much of its output is left.
        outcomes[head].view, outcomes[head].filters = _view(calls[head:end], outcomes[head].output)
        if outcomes[head].view is View.FILTERED:
            outcomes[head].lost_its_start = _is_tailed(calls[head + 1 : end], outcomes[head])
        if outcomes[head].view is not View.WHOLE and calls[end - 1].program in ("head", "tail"):
            outcomes[head].most_lines = _limit_of(calls[end - 1])
            outcomes[head].lost_runs = _runs_again(calls[head]) and not calls[end - 1].step.repeated
        if end - head == 2 and outcomes[head].view is View.PIECE and calls[head + 1].program in SEARCHES:
            outcomes[head].counted = _counted(calls, head + 1, outcomes[head].output)
    if exit_code and (stuck := _failed_change_of_directory(calls, output)) is not None:
        note_failed(calls, outcomes, stuck)
    elif exit_code is not None:
        note_status(calls, outcomes, len(calls) - 1, exit_code)
        if exit_code == 0 and calls[-1].program == "exit" and STATUS.fullmatch(calls[-1].words[-1]):
            note_status(calls, outcomes, len(calls) - 2, 0)
            if len(heads) > 1 and _hands_on_the_first_status(calls[-1], output):
                note_ran(calls, outcomes, heads[-2])
                outcomes[heads[-2]].status = 0
        if exit_code == 0 and is_heard and _was_not_needed(calls[-1], output):
            note_status(calls, outcomes, len(calls) - 2, 0)
        if exit_code == 0 and _is_set(calls, "e"):
            for at in range(len(calls) - 1):
                if calls[at + 1].step.joiner == ";":
                    note_status(calls, outcomes, at, 0)
    for head, end in pipelines:
        is_open = head and calls[head].step.joiner == "&&" and outcomes[head].ran is None
        if is_open and _went_on(calls, outcomes, head):
            outcomes[head].ran = True
        for piped in outcomes[head + 1 : end]:
            piped.ran = outcomes[head].ran
    if len(calls) > 1 and calls[-1].step.joiner == "|" and outcomes[-1].ran and not calls[-1].step.masked:
        outcomes[-1].status = exit_code  # A pipeline's status is that of its last step: `yes | apt install`.
    return outcomes


def _was_not_needed(call: Call, output: str) -> bool:
    """Whether it is the `echo` in `build || echo FAILED`, and printed nothing."""
    if call.program != "echo" or call.step.joiner != "||" or call.step.writes or call.step.shell:
        return False
    words = call.words[1:]
    is_plain = bool(words) and not any(mark in word for word in words for mark in "$\\`*?{~") and words[0][:1] != "-"
    return is_plain and not call.step.conditional and words[0].strip() not in output


def _hands_on_the_first_status(leaving: Call, output: str) -> bool:
    """In zsh, which Macs have, `PIPESTATUS` is empty and `exit` gives the filter's status. So the output must agree."""
    is_on_a_mac = leaving.cwd.startswith(("/Users/", "/private/", "/Volumes/"))
    return "PIPESTATUS" in leaving.words[-1] and not is_on_a_mac and not complains(output.rstrip().rpartition("\n")[2])


def _went_on(calls: list[Call], outcomes: list[Outcome], at: int) -> bool:
    """Whether the step before `at` surely ran and gave 0, as an `echo` does, and a pipeline that ends in `tail`."""
    before = calls[at - 1]
    ends_a_pipe = before.step.joiner == "|" and before.program in ("head", "tail") and not _is_set(calls, "pipefail")
    never_fails = ends_a_pipe or (before.program == "echo" and not before.step.writes)
    if not outcomes[at - 1].ran or calls[at].step.conditional:
        return False
    return never_fails or (
        outcomes[at].is_heard and _always_complains(before) and not complains(outcomes[at - 1].output)
    )


def _always_complains(call: Call) -> bool:
    """Whether it cannot fail without saying so where the record shows it."""
    is_known = call.program in ("cd", "export", "mkdir", "source", ".") or tuple(call.words[:2]) in COMPLAINERS
    return is_known and call.step.joiner != "|" and not call.step.writes and "--check" not in call.words


def note_ran(calls: list[Call], outcomes: list[Outcome], at: int) -> None:
    """Step `at` is known to have run, which tells how the chain before it ended."""
    outcomes[at].ran = True
    if at and calls[at].step.joiner == "&&":
        note_status(calls, outcomes, at - 1, 0)
    elif at and calls[at].step.joiner == "||":
        note_status(calls, outcomes, at - 1, 1)


def note_failed(calls: list[Call], outcomes: list[Outcome], at: int) -> None:
    """Step `at` is known to have failed, so what was chained after it did not run."""
    note_ran(calls, outcomes, at)
    if calls[at].step.masked or (at + 1 < len(calls) and calls[at + 1].step.joiner == "|"):
        return
    for later in range(at + 1, len(calls)):
        if calls[later].step.joiner not in ("&&", "|") or outcomes[later].ran:
            break
        outcomes[later].ran = False


def note_status(calls: list[Call], outcomes: list[Outcome], last: int, status: int) -> None:
    """The chain that ends with step `last` gave this status."""
    pipefail = _is_set(calls, "pipefail")
    chain: list[tuple[int, bool]] = []  # Last first: each pipeline's head, and whether the status can be its own.
    end = last
    for at in range(last, -1, -1):
        joiner = calls[at].step.joiner
        if joiner == "|" and at:
            continue
        if joiner == "||" and status == 0:
            break  # Either side may have given the 0.
        chain.append((at, (at == end or pipefail) and not calls[at].step.masked))
        end = at - 1
        if joiner != "&&":
            break
    if status == 0:
        for at, own in chain:
            outcomes[at].ran = True if not calls[at].step.conditional else outcomes[at].ran
            outcomes[at].status = 0 if own else outcomes[at].status
        return
    suspects = [(at, own) for at, own in chain if calls[at].program not in HARMLESS and outcomes[at].status != 0]
    if not suspects and len(chain) == 1:  # As when `echo` cannot write where it is told to.
        suspects = chain
    if len(suspects) == 1 and outcomes[suspects[0][0]].ran is not False:
        at, own = suspects[0]
        outcomes[at].ran = True
        if own and outcomes[at].status is None:
            outcomes[at].status = status


def _is_set(calls: list[Call], option: str) -> bool:
    settings = [call.words for call in calls if call.program == "set"]
    return bool(settings) and any(option in words or option in "".join(words[1:2]) for words in settings)


def _failed_change_of_directory(calls: list[Call], output: str) -> int | None:
    """The `cd` or `source` that the shell complains of."""
    complaints = [line for line in output[:2000].split("\n") if "o such file or directory" in line]
    for at, call in enumerate(calls if complaints else ()):
        if call.program in ("cd", "source", ".") and any(f": {call.words[-1]}" in line for line in complaints):
            return at
    return None


def _read_echoes(calls: list[Call], outcomes: list[Outcome], heads: list[int], output: str) -> None:
    """An `echo` that shows in the output divides it, proves that the chain got that far, and may print a status."""
    position = 0
    waiting: list[int] = []

    def close(end: int) -> None:
        for each in waiting:
            outcomes[each].output, outcomes[each].alone = output[position:end], len(waiting) == 1
        waiting.clear()

    for at in heads:
        call = calls[at]
        piped = at + 1 < len(calls) and calls[at + 1].step.joiner == "|"
        if call.program != "echo" or piped or call.step.writes:
            if call.program not in HARMLESS:
                waiting.append(at)
            continue
        text = " ".join(word for word in call.words[1:] if word not in ("-e", "-n")).replace("\\n", "").strip()
        found = _find_echo(text, output, position)
        if not found:
            continue
        start, end, status = found
        close(start)
        position = end
        note_ran(calls, outcomes, at)
        if status is not None and at and "{P" in text.upper():
            outcomes[max(head for head in heads if head < at)].status = status
        elif status is not None and at:
            note_status(calls, outcomes, at - 1, status)
    close(len(output))


def _find_echo(text: str, output: str, position: int) -> tuple[int, int, int | None] | None:
    if not text or len(text) > 200:
        return None
    if "$" not in text:
        start = output.find(text, position)
        while start >= 0:
            end = start + len(text)
            if output[start - 1 : start] in ("", "\n") and output[end : end + 1] in ("", "\n"):
                return start, end, None
            start = output.find(text, end)
        return None
    pieces = STATUS.split(text)
    if len(pieces) != 2 or "$" in "".join(pieces):
        return None
    shape = re.compile(rf"^{re.escape(pieces[0])}(\d{{1,3}}){re.escape(pieces[1])}$", re.MULTILINE)
    match = shape.search(output, position)
    return (match.start(), match.end(), int(match[1])) if match else None


def _view(pipeline: list[Call], output: str) -> tuple[View, tuple[Filter, ...]]:
    for call in pipeline:
        if call.step.writes:
            return View.NOTHING, ()
    view = View.WHOLE
    filters: list[Filter] = []
    if len(pipeline) == 2 and pipeline[1].program == "head":
        return View.START if _may_have_cut(pipeline[1], output, filters) else view, ()
    for call in pipeline[1:]:
        if call.program in ("head", "tail"):
            if _may_have_cut(call, output, filters):
                cut = View.END if call.program == "tail" else View.PIECE
                view = cut if view is View.WHOLE or cut is View.PIECE else view
        elif call.program in SEARCHES and (found := read_filter(call.words, counted_none=_counts_none(output))):
            filters.append(found)
            view = View.PIECE if view is View.PIECE else View.FILTERED
        elif call.program not in PASS_THROUGH and not (call.program == "wc" and _counts_none(output)):
            view = View.PIECE
    return view, tuple(filters)


def _is_tailed(filters: list[Call], outcome: Outcome) -> bool:
    *before, last = filters
    cuts_last = last.program == "tail" and _may_have_cut(last, outcome.output, list(outcome.filters))
    return cuts_last or any(call.program == "tail" for call in before)


def _counted(calls: list[Call], at: int, output: str) -> tuple[Filter, int] | None:
    """Each step that counts prints one bare number, in their order."""
    counting = [
        step for step, call in enumerate(calls) if call.program == "wc" or (call.program in SEARCHES and _counts(call))
    ]
    numbers, found = COUNT.findall(output), read_filter(calls[at].words, counted_none=True)
    is_clear = found and at in counting and len(numbers) == len(counting)
    return (found, int(numbers[counting.index(at)])) if found and is_clear else None


def _counts(search: Call) -> bool:
    return any(word == "--count" or (word[:1] == "-" and word[1:].isalpha() and "c" in word) for word in search.words)


def _counts_none(output: str) -> bool:
    """A count of 0 says that no line got through. Where steps share the output, each count in it must be 0."""
    return "0" in output and set(COUNT.findall(output)) == {"0"}


def _runs_again(call: Call) -> bool:
    """npm goes on to the next workspace after a failure, and ends with no word of it."""
    return call.step.repeated or (call.program == "npm" and not {"--workspaces", "-ws"}.isdisjoint(call.words))


def _limit_of(call: Call) -> int:
    limit = NUMBER.search(" ".join(call.words[1:]))
    return int(limit[0]) if limit else 10


def _may_have_cut(call: Call, output: str, filters: list[Filter]) -> bool:
    if "-c" in call.words:
        return True
    most, text = _limit_of(call), output.strip("\n")
    if filters and not any(each.inverted for each in filters) and "--" not in (lines := text.split("\n")):
        # Other steps' lines do not count, and no blank line was trimmed away.
        passing = (line for line in lines[:2000] if all(each.may_pass(line) for each in filters))
        return len(lines) >= most and len(list(islice(passing, most))) == most
    return bool(text) and text.count("\n") + 3 >= most
