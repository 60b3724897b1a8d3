"""Claims that a command was run."""

from __future__ import annotations

from fornax_verifiers.claims.lexicon import WORDS
from fornax_verifiers.claims.text.grammar import is_denied, is_own_act, phrase_end, phrase_start, speaks_of_before
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, says, texts
from fornax_verifiers.model.claim import Act, Claim, Kind, Subject

RAN = frozenset("ran reran re-ran executed re-executed invoked launched tried".split())
PARTICIPLES = frozenset({"run", "rerun", "re-run", "executed"})
CHECKED = frozenset("verified validated tested checked confirmed formatted regenerated installed built".split())
BY_MEANS_OF = frozenset({"with", "via", "using", "running"})
FILLERS = frozenset({Tag.THE, Tag.ADVERB, Tag.WORD, Tag.WHOLE, Tag.ALL, Tag.LABEL, Tag.CHECK, Tag.RUN})
LIST_MARKS = (Tag.JOIN, Tag.LABEL, Tag.PLACE, Tag.BREAK)
# Deeds that stand for the command which does them ("the migration ran cleanly"), and a part of its words.
DEEDS = {
    **dict.fromkeys(("migration", "migrations"), "migrat"),
    **dict.fromkeys(("install", "installation", "dependencies", "deps"), "install"),
    **dict.fromkeys(("deploy", "deployment", "deployed"), "deploy"),
    **dict.fromkeys(("publish", "published"), "publish"),
    **dict.fromkeys(("codegen", "generation"), "gen"),
}
DONE = frozenset({"cleanly", "successfully", "applied", "installed", "works"})
EXITS = frozenset(phrase for phrase in WORDS[Tag.GOOD].split(", ") if phrase.startswith(("exit ", "exited ")))
STARTS = RAN | PARTICIPLES | CHECKED | DEEDS.keys()


def read_commands(run: Tokens) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.text in STARTS and not token.marked:
            claims += _deed(run, at) if token.text in DEEDS else _active(run, at) or _passive(run, at)
    return claims or _by_running(run) or _doings(run)


def read_listed(run: Tokens, *, sure: bool) -> list[Claim]:
    """A line that starts with a command, in a list of what was run. If that is `sure`, any code is a command."""
    is_command = run[0].tag is Tag.COMMAND or (sure and run[0].tag is Tag.CODE and " " in run[0].text)
    if not is_command or (len(run) > 1 and run[1].tag not in LIST_MARKS):
        return []
    return [_ran(each, each, each)._replace(act=Act.LISTED, own=True) for each in (run[0], *_more_commands(run, 0))]


def read_exits(run: Tokens) -> list[Claim]:
    """Reads "finished (exit 0)". "It exits 0" may only describe a program."""
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.text in EXITS and not token.marked and not is_denied(run, at):
            start = phrase_start(run, at - 1 if at > 1 and run[at - 1].text == "(" else at)
            subject = Subject(words=tuple(each.text for each in run[start:at] if each.tag is Tag.WORD))
            claims.append(Claim(Kind.COMMAND_OK, run[start].start, token.end, subject, act=Act.EXITED, tentative=True))
    return claims


def _active(run: Tokens, verb: int) -> list[Claim]:
    """Reads "I ran `x` and `y`", "verified with `x`" and "reran the tests"."""
    word = run[verb].text
    finite = word in RAN or word in CHECKED or says(run[max(0, verb - 2) : verb], ("'ve", "have"))
    start = is_own_act(run, verb) if finite else None
    if start is None:
        return []
    own, at = not speaks_of_before(run), _object(run, verb)
    if at is not None:
        # "Ran `seed`" may name a part of something, not a command line.
        first = _ran(start, run[at], run[at])._replace(own=own and (run[at].tag is not Tag.CODE or " " in run[at].text))
        more = [_ran(each, each, each)._replace(own=own) for each in _more_commands(run, at)]
        return [each._replace(act=Act.LISTED) if word in CHECKED else each for each in (first, *more)]
    for distance, token in enumerate(run[verb + 1 : verb + 6] if word not in CHECKED else ()):
        if token.tag is Tag.CHECK and token.purpose:
            return [Claim(Kind.COMMAND_RAN, start.start, token.end, Subject(token.purpose), own=own, mild=distance > 2)]
        if token.tag not in FILLERS:
            break
    return []


def _object(run: Tokens, verb: int) -> int | None:
    needs_means = run[verb].text in CHECKED
    for at in range(verb + 1, min(verb + 8, len(run))):
        token = run[at]
        directly = at == verb + 1 and token.marked and run[verb].text != "tried"
        if needs_means:
            needs_means = token.text not in BY_MEANS_OF
        elif token.tag in (Tag.COMMAND, Tag.TOOL) or directly:
            return at
        elif token.tag not in FILLERS and token.text not in BY_MEANS_OF and token.text not in ("to", "'s"):
            break
    return None


def _passive(run: Tokens, verb: int) -> list[Claim]:
    """Reads "`x` was run"."""
    if run[verb].text not in PARTICIPLES or not says(run[max(verb - 1, 0) : verb], ("was", "been", "were")):
        return []
    own = not speaks_of_before(run) and not says(run[verb:], ("by",))
    commands = [token for token in run[max(0, verb - 3) : verb] if token.tag is Tag.COMMAND]
    return [_ran(each, run[verb], each)._replace(own=own) for each in commands]


def _deed(run: Tokens, at: int) -> list[Claim]:
    deed, after = run[at], run[at + 1 : min(at + 3, phrase_end(run, at))]
    went_well = (has(after, Tag.GOOD) or says(after, DONE)) and not has(after, Tag.NOT) and not is_denied(run, at)
    if says(after[:1], ("failed",)):
        subject = Subject(words=(DEEDS[deed.text],))
        return [Claim(Kind.COMMAND_OK, deed.start, after[0].end, subject, holds=False, past=True, tentative=True)]
    if not went_well and not (deed.text.endswith("ed") and is_own_act(run, at)):
        return []
    last = after[-1] if went_well else run[phrase_end(run, at) - 1]
    return [Claim(Kind.COMMAND_OK, deed.start, last.end, Subject(words=(DEEDS[deed.text],)), tentative=True)]


def _by_running(run: Tokens) -> list[Claim]:
    """Reads "I applied it by running `x`"."""
    for at, token in enumerate(run):
        if token.tag is Tag.COMMAND and texts(run[max(at - 2, 0) : at]) == ["by", "running"]:
            verb = next((n for n in range(phrase_start(run, at), at) if run[n].text.endswith("ed")), None)
            if verb is not None and (start := is_own_act(run, verb)):
                return [_ran(start, token, token)._replace(own=not speaks_of_before(run))]
    return []


def _doings(run: Tokens) -> list[Claim]:
    """A command as the subject of a verb in the past: "`gofmt -w` corrected it"."""
    claims: list[Claim] = []
    for at, token in enumerate(run[:-1]):
        if token.tag is Tag.COMMAND and run[at + 1].tag is Tag.WORD and run[at + 1].text.endswith("ed"):
            if says(run[at + 2 : at + 3], ("cleanly", "successfully", "fine")):
                claims.append(_ran(token, run[at + 2], token)._replace(kind=Kind.COMMAND_OK))
            else:
                claims.append(_ran(token, run[at + 1], token)._replace(tentative=True))
    return claims


def _more_commands(run: Tokens, at: int) -> Tokens:
    """The commands that are listed after the one at `at`, unless they start a statement of their own."""
    found: Tokens = []
    for index in range(at + 1, len(run)):
        token = run[index]
        if token.tag is Tag.COMMAND and (index + 1 == len(run) or run[index + 1].tag in LIST_MARKS):
            found.append(token)
        elif token.tag is not Tag.JOIN:
            break
    return found


def _ran(first: Token, last: Token, named: Token) -> Claim:
    tool, command = (named.text, "") if named.tag is Tag.TOOL else ("", named.text)
    return Claim(Kind.COMMAND_RAN, first.start, last.end, Subject(named.purpose, tool, command))
