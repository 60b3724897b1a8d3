"""Most command lines are only words and strings, chained and piped, and are read far sooner without the grammar.

Whatever else a line holds is left to the grammar, and a property test holds the two to the same steps.
"""

from __future__ import annotations

import re

from fornax_verifiers.shell.step import Step, unquoted

STRING = r'"(?:[^"`$\\]++|\\.|\$[\w?])*+"' + r"|'[^']*+'"
WORD = rf"(?:[\w./:@,=+~*%^-]++|\$(?:\?|[A-Za-z_])|{STRING})++"
STEP = re.compile(
    rf"([A-Za-z_./][\w./:@,+-]*+(?: (?!2>|=){WORD})*+)(?: 2>(?:&1|/dev/null))?+ *+(?:(&&|\|\|?|;|\n)\s*+|$)", re.ASCII
)
WORDS = re.compile(WORD)
STRINGS = re.compile(STRING)
KEYWORDS = frozenset(
    "if then elif else fi for while until do done case esac select function in"
    " export declare local readonly typeset unset unsetenv".split()
)


def read_simple(source: str) -> list[Step] | None:
    """None if the source is not that simple."""
    steps: list[Step] = []
    at, joiner = 0, ";"
    while joiner:
        match = STEP.match(source, at)
        if match is None:
            return None
        text = match[1]
        words = [_word(each) for each in WORDS.findall(text)] if '"' in text or "'" in text else text.split(" ")
        if words[0] in KEYWORDS:
            return None
        steps.append(Step(words, ";" if joiner == "\n" else joiner, text))
        at, joiner = match.end(), match[2]
    return steps


def _word(text: str) -> str:
    if '"' not in text and "'" not in text:
        return text
    if text[0] in "\"'" and text.find(text[0], 1) == len(text) - 1:  # One string, and nothing else.
        return unquoted(text) if text[0] == '"' else text[1:-1]
    return STRINGS.sub(lambda match: unquoted(match[0]) if match[0][0] == '"' else match[0][1:-1], text)
