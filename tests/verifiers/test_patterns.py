"""The examples and counter-examples that stand under each pattern."""

import re

import pytest

from fornax_verifiers.claims.extract import Reader, read_claims
from fornax_verifiers.claims.lexicon import FILES, lexicon, pattern_file
from fornax_verifiers.claims.matcher.grammar import STATEMENT

EXAMPLE = re.compile(r"\n +([+-]) (.*?)(?: => (.*))?(?=\n)")
TEXTS = {name: pattern_file(name) for name in FILES}


def examples_of(rule):
    text, found = TEXTS[rule.file], []
    at = STATEMENT.match(text, rule.offset).end()
    while example := EXAMPLE.match(text, at):
        found.append(example.groups())
        at = example.end()
    return found


def place_of(rule):
    return f"{rule.file}:{TEXTS[rule.file].count(chr(10), 0, rule.offset) + 1}"


def facts_of(claim):
    """The words in which an example can say what it expects."""
    subject = claim.subject
    facts = {claim.kind.value, claim.reading.name.lower(), subject.extent.name.lower(), f"content={claim.content}"}
    facts |= {name for name in ("holds", "own", "passive", "past", "excepts", "unread") if getattr(claim, name)}
    facts |= {f"act={claim.act.name.lower()}", f"purpose={subject.purpose}", f"tool={subject.tool}"}
    facts |= {f"{figure.measure}={figure.value}" for figure in claim.figures} | {"command" * bool(subject.command)}
    named = {"name": subject.names, "word": subject.words, "object": claim.objects, "unread": claim.unread}
    return facts | {f"{name}={value}" for name, values in named.items() for value in values}


def faults_of(rule, sign, example, expected):
    example = example.replace("\\n", "\n")
    text = example.replace("«", "").replace("»", "")
    reader, claims = Reader(text), read_claims(text)
    if rule.role == "mention":
        applies = any(claim.subject.purpose for claim in claims)
    else:
        applies = any(rule in sentence.rules for sentence in reader.sentences)
    if sign == "-" or not applies:
        return [] if applies == (sign == "+") else ["the rule applies" if applies else "the rule does not apply"]
    if rule.role in ("unsaid", "veto") and not expected:
        return ["it is still a claim"] * (len(claims) > (rule.role == "veto"))
    if "«" in example:
        span = example.index("«"), example.index("»") - 1
        claims = [claim for claim in claims if (claim.start, claim.end) == span]
    if not claims:
        return [f"the claims are {[text[each.start : each.end] for each in read_claims(text)]}"]
    wanted = re.findall(r"(not )?(content=.*|\S+)", expected or "")
    return [f"expected {denied}{fact}" for denied, fact in wanted if (fact in facts_of(claims[0])) == bool(denied)]


@pytest.mark.parametrize("rule", lexicon().grammar.rules, ids=place_of)
def test_a_pattern_reads_its_examples_and_not_its_counter_examples(rule):
    examples = examples_of(rule)

    assert {sign for sign, _, _ in examples} == {"+", "-"}
    assert {example[1]: faults for example in examples if (faults := faults_of(rule, *example))} == {}
