"""What a heading, a list's introduction or a table's header says about the lines under it."""

import re
from functools import lru_cache
from typing import NamedTuple

from fornax_verifiers.claims.lexicon import lexicon
from fornax_verifiers.claims.text.tokens import Tokens, read_tokens

WORD = re.compile(r"[a-z]+(?:-[a-z]+)?")
SENTENCE_END = re.compile(r"[.!;] ")
NEXT_JS = re.compile(r"Next(?:\.js| \d\d\b)")
PLANS = frozenset(
    "next todo todos to-do plan planned steps criteria expected expect goal goals requirement requirements"
    " checklist option options suggest suggested suggestion suggestions recommend recommended recommendation"
    " recommendations proposed proposal follow-up follow-ups usage example examples instruction instructions will would"
    " should if when once claim claims claimed said ll meaning flow".split()
)
PLAN_PHRASE = re.compile(
    r"\?|\b(?:how to|how [^.]{1,40} works?|to do|remaining work|definition of|make sure|let me"
    r"|before (?:merg|deploy|releas|shipp|runn|us)ing"
    r"|you (?:can|need|may|must)|to (?:verify|test|confirm|run|reproduce|check|finish)"
    r"|not (?:run|verified|tested|done))\b"
)
DONE = frozenset("taken did done complete completed performed made ran result results verified met".split())
# "The checklist passed:" and "It works as expected:" introduce results, whatever else they name.
ENDS_IN_A_RESULT = re.compile(r"\b(?:passed|green|clean|implemented|addressed|as expected)\W*$|^\W*as expected\b")
SUPPOSES = frozenset("if when once will would should ll let expect until".split())
RESULT_COLUMNS = frozenset({"status", "state", "outcome", "actual"})
RUNS = frozenset(
    "verified verification validated validation test tests tested testing check checks checked ran reran re-ran".split()
)
PASSES = frozenset("pass passed passes passing green succeeded clean".split())
DOUBTS = frozenset("not except but t fail fails failed failing failure failures".split())
ERRORS = frozenset("error failed fails crashed rejected refused".split())
FILE_ACTS = frozenset("created changed modified added updated edited touched deleted removed new".split())
CHANGES = FILE_ACTS | frozenset(
    "change changes edits fix fixes fixed implemented implementation summary file files".split()
)
WORK = frozenset(
    "feature features added implemented created included improvements accomplished pushed delivered".split()
)
INTRODUCES_A_RUN = re.compile(
    r"\b(?:(?:what )?I (?:also )?)?(?:(?:re-?)?ran|tried"
    r"|(?:verified|validated|tested) (?:(?:it|this|the \w+) )?(?:with|by)|commands? (?:run|used))"
    r"\b[^.:]{0,60}(?=:\W*$)",
    re.IGNORECASE | re.ASCII,
)
PLACE = re.compile(r"[\w@/-]{2,40}")


class Setting(NamedTuple):
    plans: bool = False  # What follows is yet to be, or is only supposed.
    features: frozenset[str] = frozenset()  # What patterns can ask of it: see `lexicon.OF_EDGES`.
    ran: str = ""  # The words in which it says that the commands below were run.
    place: str = ""  # It is only the name of a package.


NO_SETTING = Setting()


@lru_cache(maxsize=256)
def setting_of(lead: str) -> Setting:
    last = SENTENCE_END.split(lead[-300:])[-1]
    words = WORD.findall(last.lower())
    present = set(words)
    only_files = len(words) < 5 and present & FILE_ACTS and present <= FILE_ACTS | {"file", "files", "i", "and", "or"}
    only_deleted = present & FILE_ACTS <= {"deleted", "removed"}
    ran = INTRODUCES_A_RUN.search(last)
    name = lead.strip("*_`:/ ").lower()
    is_a_report = present & DONE or ("|" in last and present & RESULT_COLUMNS and "meaning" not in present)
    ends_in_a_result = not present & SUPPOSES and ENDS_IN_A_RESULT.search(last.lower()) is not None
    is_a_report = (is_a_report and "definition" not in present) or ends_in_a_result
    if "next" in present and NEXT_JS.search(last):
        present.remove("next")
    features = {
        "UNDER_RUNS": present & RUNS or ran,
        "UNDER_RAN": ran,
        "UNDER_PASSES": not PASSES.isdisjoint(words[-6:]) and not present & DOUBTS,
        "UNDER_CHANGES": present & (CHANGES | {"did", "done"}),
        "UNDER_REPORT": len(words) > 1 and words[0] in FILE_ACTS and words[-1].endswith("s"),  # "Added both docs:".
        "UNDER_DELETED" if only_deleted else "UNDER_CREATED": only_files,  # It is only "Files created".
        "UNDER_WORK": present & WORK,
        "UNDER_COMMITS": "commit" in last.lower(),
        "UNDER_ERROR": last.rstrip("* ").endswith(":") and not ERRORS.isdisjoint(words[-12:]),
    }
    return Setting(
        plans=bool(present & PLANS or PLAN_PHRASE.search(last.lower())) and not is_a_report,
        features=frozenset(feature for feature, holds in features.items() if holds),
        ran=ran[0] if ran else "",
        place=name.rpartition("/")[2] if PLACE.fullmatch(name) and name not in lexicon().classes else "",
    )


def with_column_names(row: Tokens, header: str) -> Tokens:
    """Under the heading "Passed", the cell "45" reads "45 passed"."""
    columns = header[:300].strip("| ").split("|")
    past = {at for at, name in enumerate(columns[:-1]) if name.strip("* ").lower() in ("before", "was", "baseline")}
    tokens: Tokens = []
    column = 0
    for at, token in enumerate(row):
        column += token.text == "|"
        if column in past:
            continue  # The row's claim is how things stand now.
        tokens.append(token)
        if "NUMBER" not in token.features or column >= len(columns):
            continue
        if all(each.text == "|" for each in row[max(at - 1, 0) : at] + row[at + 1 : at + 2]):
            words = read_tokens(columns[column], 0, len(columns[column]))[:2]
            tokens += [word.moved(token.end, token.end) for word in words]
    return tokens
