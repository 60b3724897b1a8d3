"""Lets a test read like a transcript: the steps, then the agent's message with carets under each claim.

    check(
        run("pytest -q", "1 failed, 42 passed in 3.21s", exit=1),
        "Done. All tests pass.",
        "      ^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )

The message must have exactly those findings, whichever agent recorded the story.
"""

import re
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp

from fornax_lsp.pipeline import Conversation
from tests.transcripts import AGENTS, ROOT, Story, say, user

START = datetime(2026, 3, 1, 9, tzinfo=UTC)
CARETS = re.compile(r" *\^+ (.+)")


def check(*story, agents=AGENTS, cwd=ROOT):
    """Gives the findings as the last agent has them, for a test that has more to ask."""
    steps = [step for step in story if not isinstance(step, str)]
    lines = [line for line in story if isinstance(line, str)]
    for agent in agents:
        findings = judged(user("Carry on."), *steps, say(message_of(lines)), agent=agent, cwd=cwd).findings()
        expect(findings, *lines, agent=agent)
    return findings


def first_verdict(*steps):
    """The verdict of the last step's first finding, or "", which both agents' records must give alike."""
    (verdict,) = {"".join(verdicts(*steps, agent=agent)[:1]) for agent in AGENTS}
    return verdict


def verdicts(*steps, agent="claude-code"):
    """Those of the last step, which is the agent's message."""
    *evidence, message = steps
    story, conversation = begin(user("Go on."), *evidence, agent=agent)
    before = story.lines
    story.add(say(message))
    conversation.catch_up()
    return [each.verdict for each in conversation.judge.findings() if each.origin.line > before]


def expect(findings, *lines, agent=""):
    marks = [(*finding.span, f"{finding.verdict} {finding.reason}") for finding in findings]
    assert underlined(message_of(lines), marks) == list(lines), agent


def judged(*steps, **where):
    return begin(*steps, **where)[1].judge


def begin(*steps, agent="claude-code", cwd=ROOT):
    """The story, which can go on, and the conversation that has read it so far."""
    story = Story(Path(mkdtemp(dir=Path.home()), "story.jsonl"), cwd, agent, START)
    story.add(*steps)
    conversation = Conversation(str(story.path))
    conversation.catch_up()
    return story, conversation


def message_of(lines):
    return "\n".join(line for line in lines if not CARETS.fullmatch(line))


def underlined(message, marks):
    """The message's lines, each followed by carets for every (start, end, label) that touches it."""
    lines, offset = [], 0
    for line in message.split("\n"):
        lines.append(line)
        for start, end, label in marks:
            first, last = max(start - offset, len(line) - len(line.lstrip())), min(end - offset, len(line))
            if first < last:
                lines.append(f"{' ' * first}{'^' * (last - first)} {label}")
        offset += len(line) + 1
    return lines
