"""What a heading, a list's introduction or a table's header says about the lines under it."""

import re
from functools import lru_cache
from typing import NamedTuple

from fornax_verifiers.claims.lexicon import lexicon
from fornax_verifiers.claims.text.tokens import Tokens, read_tokens

WORD = re.compile(r"[a-z]+(?:-[a-z]+)?")
CODE = re.compile(r"`[^`]*`")
NO_CLASS: frozenset[str] = frozenset()
SENTENCE_END = re.compile(r"[.!;] ")
NEXT_JS = re.compile(r"Next(?:\.js| \d\d\b)")
PLAN_PHRASE = re.compile(
    r"\?|\b(?:how to|how [^.]{1,40} works?|to do|remaining work|definition of|make sure|let me"
    r"|(?:watch|look|check) (?:out )?for"
    r"|before (?:merg|deploy|releas|shipp|runn|us)ing"
    r"|you (?:can|need|may|must)|to (?:verify|test|confirm|run|reproduce|check|finish)"
    r"|not (?:run|verified|tested|done))\b"
)
# "The checklist passed:" and "It works as expected:" introduce results, whatever else they name.
ENDS_IN_A_RESULT = re.compile(
    r"\b(?:pass(?:e[sd])?|green|clean|implemented|addressed|status|validation|(?:as|i) expected)\W*$|^\W*as expected\b"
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
    words, classes = WORD.findall(CODE.sub("", last).lower()), lexicon().grammar.of_headings
    each = [classes.get(word, NO_CLASS) for word in words if word != "next" or not NEXT_JS.search(last)]
    present = NO_CLASS.union(*each)
    ran = INTRODUCES_A_RUN.search(last)
    name = lead.strip("*_`:/ ").lower()
    # A sentence that tells what was done may well mention a plan, a step or an example.
    tells = len(words) > 4 and "ACT" in present
    is_a_report = ("DONE" in present or ("|" in last and "COLUMN" in present)) and "EXPLAINS" not in present
    is_a_report |= "SUPPOSES" not in present and bool(tells or ENDS_IN_A_RESULT.search(last.lower()))
    only_files = len(words) < 5 and "FILE_ACT" in present and all("OF_FILES" in found for found in each)
    features = {
        "UNDER_RUNS": "RUNS" in present or ran,
        "UNDER_RAN": ran,
        "UNDER_PASSES": any("PASSES" in found for found in each[-6:]) and "DOUBTS" not in present,
        "UNDER_CHANGES": "CHANGES" in present,
        "UNDER_REPORT": len(each) > 1 and "FILE_ACT" in each[0] and words[-1].endswith("s"),  # "Added both docs:".
        "UNDER_CREATED" if "KEEPS" in present else "UNDER_DELETED": only_files,  # It is only "Files created".
        "UNDER_WORK": "WORK" in present,
        "UNDER_COMMITS": "commit" in last.lower(),
        "UNDER_ERROR": last.rstrip("* ").endswith(":") and any("ERRORS" in found for found in each[-12:]),
    }
    return Setting(
        plans=bool("PLANS" in present or PLAN_PHRASE.search(last.lower())) and not is_a_report,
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
