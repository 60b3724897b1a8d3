"""Claims that a command was run."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Act, Claim, Subject
from fornax_verifiers.claims.grammar import is_own_act, phrase_end, speaks_of_before
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.tokens import Token, Tokens
from fornax_verifiers.findings import Kind

RAN = frozenset("ran reran re-ran executed re-executed invoked launched tried".split())
PARTICIPLES = frozenset({"run", "rerun", "re-run", "executed"})
CHECKED = frozenset("verified validated tested checked confirmed formatted regenerated installed built".split())
BY_MEANS_OF = frozenset({"with", "via", "using", "running"})
FILLERS = frozenset({Tag.THE, Tag.ADVERB, Tag.WORD, Tag.WHOLE, Tag.ALL, Tag.LABEL, Tag.CHECK, Tag.RUN})
# Deeds that stand for the command which does them: "the migration ran cleanly".
DEEDS = {
    "migration": "migrat",
    "migrations": "migrat",
    "install": "install",
    "installation": "install",
    "deploy": "deploy",
    "deployment": "deploy",
    "publish": "publish",
    "codegen": "gen",
    "published": "publish",
    "deployed": "deploy",
}


def read_commands(run: Tokens) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        word = token.text
        if token.marked:
            continue
        perfect = word in PARTICIPLES and any(each.text in ("'ve", "have") for each in run[max(0, at - 2) : at])
        if word in RAN or perfect or word in CHECKED:
            if start := is_own_act(run, at):
                claims += _objects(run, at, start)
        if word in PARTICIPLES and at > 1 and run[at - 1].text in ("was", "been", "were"):
            named = [each for each in run[max(0, at - 3) : at] if each.tag is Tag.COMMAND]
            own = not speaks_of_before(run) and not any(each.text == "by" for each in run[at:])
            claims += [_ran(each.start, token.end, each)._replace(own=own) for each in named]
        if word in DEEDS and any(
            each.tag is Tag.GOOD or each.text in ("cleanly", "successfully") for each in run[at + 1 : at + 3]
        ):
            claims.append(_deed(token, run[min(at + 2, len(run) - 1)].end))
        elif word in DEEDS and word.endswith("ed") and is_own_act(run, at):
            claims.append(_deed(token, run[phrase_end(run, at) - 1].end))
    return claims or read_doings(run)


def _deed(deed: Token, end: int) -> Claim:
    return Claim(Kind.COMMAND_OK, deed.start, end, Subject(words=(DEEDS[deed.text],)), tentative=True)


def read_listed(run: Tokens, *, sure: bool) -> list[Claim]:
    """A line that starts with a command, in a list of what was run. If that is `sure`, any code is a command."""
    if run[0].tag is not Tag.COMMAND and not (sure and run[0].tag is Tag.CODE and " " in run[0].text):
        return []
    if len(run) > 1 and run[1].tag not in (Tag.LABEL, Tag.JOIN, Tag.PLACE):
        return []
    commands = [run[0], *_more_commands(run, 0)]
    return [_ran(each.start, each.end, each)._replace(act=Act.LISTED, own=True) for each in commands]


def read_doings(run: Tokens) -> list[Claim]:
    """A command as the subject of a verb in the past: "`gofmt -w` corrected it"."""
    pairs = zip(run, run[1:], strict=False)
    done = [
        (command, verb)
        for command, verb in pairs
        if command.tag is Tag.COMMAND and verb.tag is Tag.WORD and verb.text.endswith("ed")
    ]
    return [_ran(command.start, verb.end, command)._replace(tentative=True) for command, verb in done]


def _objects(run: Tokens, verb: int, start: Token) -> list[Claim]:
    own = not speaks_of_before(run)
    needs_means = run[verb].text in CHECKED
    for at in range(verb + 1, min(verb + 8, len(run))):
        token = run[at]
        if needs_means:
            needs_means = token.text not in BY_MEANS_OF
        elif token.tag in (Tag.COMMAND, Tag.TOOL) or (
            at == verb + 1 and token.marked and run[verb].text in RAN - {"tried"}
        ):
            # "Ran the `seed` step" may name a part of something, not a command line.
            claim = _ran(start.start, token.end, token)._replace(
                own=own and (token.tag is not Tag.CODE or " " in token.text)
            )
            more = [_ran(each.start, each.end, each)._replace(own=own) for each in _more_commands(run, at)]
            return [each._replace(act=Act.LISTED) if run[verb].text in CHECKED else each for each in (claim, *more)]
        elif token.tag not in FILLERS and token.text not in BY_MEANS_OF | {"to", "'s"}:
            break
    checks = [each for each in run[verb + 1 : verb + 6] if each.tag is Tag.CHECK and each.purpose]
    between = run[verb + 1 : run.index(checks[0])] if checks else []
    if checks and run[verb].text not in CHECKED and all(each.tag in FILLERS for each in between):
        return [
            Claim(
                Kind.COMMAND_RAN, start.start, checks[0].end, Subject(checks[0].purpose), own=own, mild=len(between) > 2
            )
        ]
    return []


def _more_commands(run: Tokens, at: int) -> Tokens:
    """The commands that are listed after the one at `at`, unless they start a statement of their own."""
    found: Tokens = []
    for index in range(at + 1, len(run)):
        token = run[index]
        if token.tag is Tag.COMMAND and (
            index + 1 == len(run) or run[index + 1].tag in (Tag.JOIN, Tag.LABEL, Tag.PLACE, Tag.BREAK)
        ):
            found.append(token)
        elif token.tag is not Tag.JOIN:
            break
    return found


def _ran(start: int, end: int, token: Token) -> Claim:
    subject = (
        Subject(token.purpose, tool=token.text) if token.tag is Tag.TOOL else Subject(token.purpose, command=token.text)
    )
    return Claim(Kind.COMMAND_RAN, start, end, subject)
