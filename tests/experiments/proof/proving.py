"""Short ways to prove a written project. Each line of interest ends in a comment that gives its state."""

import re

from fornax_lsp.experiments.proof.question import of_finding
from tests.experiments.projects import Agent, repository

EXPECTATION = re.compile(r"(?:#|//) (tested|exercised|untested|unknown)\b")


def worked_on(root, before, after, command):
    """An agent that has brought the project from one state to the other, run its tests and said that they pass."""
    agent = Agent(repository(root, before)).hears()
    return rewrites(agent, after).runs(command).says()


def rewrites(agent, files):
    for path, text in files.items():
        file = agent.root / path
        agent.edits(path, file.read_bytes().decode(), text) if file.exists() else agent.creates(path, text)
    return agent


def proof(root, before, after, command):
    return worked_on(root, before, after, command).asked(of_finding)


def states(result):
    return {f"{change.path}:{change.line}": change.state for change in result.record.changes}


def expected(files):
    return {
        f"{path}:{number}": match[1]
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (match := EXPECTATION.search(line))
    }


def change(result, name):
    (found,) = [each for each in result.record.changes if each.name == name]
    return found
