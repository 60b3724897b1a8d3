"""What a project's tasks run, where the agent has read their definitions."""

from __future__ import annotations

import re

SCRIPT = re.compile(r'"([\w:.-]{1,60})": *"((?:[^"\\\n]|\\.){1,1000})"')
RULE = re.compile(r"^([\w.-]{1,60}) ?:(?!=)([^\n]*)((?:\n[\t ]+[^\n]+)*)", re.MULTILINE)
RULE_FILES = ("makefile", "justfile")
REFERENCE = re.compile(r"[\w:.-]+")


def read_recipes(path: str, text: str) -> dict[str, str]:
    """Each task's shell source, by its name."""
    name = path.rpartition("/")[2].lower()
    if name == "package.json":
        scripts = re.split(r"\}\s*,?\s*\n|\}\s*$", text.split('"scripts"', 1)[-1], maxsplit=1)[0]
        return {task: source.replace('\\"', '"') for task, source in SCRIPT.findall(scripts)}
    if name in RULE_FILES:
        return {
            task: "".join(f"make {each}\n" for each in needs.partition("#")[0].split())
            + re.sub(r"\n[\t ]+[@-]?", "\n", body)
            for task, needs, body in RULE.findall(text)
        }
    return {}


def expand(task: str, recipes: dict[str, str]) -> list[str]:
    """The source of a task, of the tasks that it names, and of those that npm runs before it."""
    names = [name for name in (f"pre{task}", task) if name in recipes]
    for name in names:
        names += [
            word for word in dict.fromkeys(REFERENCE.findall(recipes[name])) if word in recipes and word not in names
        ]
    return [recipes[name] for name in names]
