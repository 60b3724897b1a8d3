"""Shell source to a flat list of simple commands, in the order in which they would run.

tree-sitter-bash groups `cd x && pytest | tail` as `(cd x && pytest) | tail`, so only the order of the commands and
the operators between them are taken from it, never its nesting of lists and pipelines.
"""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from fornax_verifiers.shell.step import Step, unquoted

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Tree

LONGEST = 200_000  # Longer source is data, not a command, and is left unread.
CHUNK = 512
DEEPEST = 150
MOST_PIPES = 2000  # The grammar takes quadratic time to recover from an error in a long pipeline.
ESCAPE = re.compile(r"\\(.)", re.DOTALL)
ASSIGNMENT = re.compile(rb"[A-Za-z_]\w*=")  # The grammar misses one on a line that it took for arguments.
OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|"}
SEQUENCES = frozenset({"program", "list", "pipeline", "do_group"})
BRANCHES = frozenset(
    "if_statement elif_clause else_clause while_statement case_statement case_item for_statement"
    " c_style_for_statement negated_command command_substitution".split()
)


def parse(source: str) -> list[Step] | None:
    """The steps, or None if the source is no shell that we can read."""
    source = source.strip()
    if len(source) > LONGEST:
        return None
    data = source.encode(errors="replace")
    tree = _parser().parse(data) if len(data) <= 4 * CHUNK else _parsed_in_linear_time(data)
    if tree is None or (root := tree.root_node).has_error:
        return None
    walk = _Walk(data)
    try:
        walk.visit(root, 0)
    except RecursionError:
        return None
    return walk.steps


def _parsed_in_linear_time(data: bytes) -> Tree | None:
    """On some garbage the grammar reads the rest again for each character, so a long source gets a ration of reads."""
    if data.count(b"|") > MOST_PIPES:
        return None
    ration = 20 * (len(data) // CHUNK + 1)

    def read(offset: int, _: object) -> bytes:
        nonlocal ration
        ration -= 1
        return data[offset : offset + CHUNK] if ration > 0 else b""

    tree = _parser().parse(read)
    return tree if ration > 0 else None


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


class _Walk:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.steps: list[Step] = []
        self.joiner = ";"
        self.shell: tuple[int, ...] = ()
        self.group: tuple[int, int] = (0, 0)  # The steps of the group that closed last.

    def visit(self, node: Node, depth: int) -> None:
        if depth > DEEPEST:
            raise RecursionError
        kind = node.type
        if kind in ("command", "declaration_command", "unset_command"):
            self.command(node, depth)
        elif kind in SEQUENCES or kind == "redirected_statement":
            for child in node.children:
                self.visit(child, depth + 1)
        elif kind in OPERATORS:
            self.joiner = OPERATORS[kind]
            if self.joiner == "|":
                for step in self.operand()[:-1]:
                    step.masked = True
        elif kind == "&":
            for step in self.operand():
                step.masked = True
        elif kind.endswith("_redirect"):
            self.redirect(node, depth)
        elif kind in ("subshell", "compound_statement") or kind in BRANCHES:
            self.enclosed(node, depth)
        elif kind == "variable_assignment":
            self.substitutions(node, depth)
            self.add(Step([], source=self.text(node), assignments=[self.word(node)]))
        elif kind == "test_command":
            self.add(Step(["test"], source=self.text(node)))

    def children(self, node: Node, depth: int) -> None:
        for child in node.children:
            self.visit(child, depth + 1)

    def add(self, step: Step) -> None:
        step.joiner, step.shell, self.joiner = self.joiner, self.shell, ";"
        self.steps.append(step)

    def operand(self) -> list[Step]:
        """The steps that a following operator or redirection applies to."""
        first, end = self.group
        return self.steps[first:] if end == len(self.steps) else self.steps[-1:]

    def command(self, node: Node, depth: int) -> None:
        for parts in self.lines_of(node):
            words: list[str] = []
            assignments, redirects = [], []
            for part in parts:
                kind = part.type
                if kind == "variable_assignment" or (not words and ASSIGNMENT.match(self.data, part.start_byte)):
                    assignments.append(self.word(part))
                elif "_redirect" in kind:
                    redirects.append(part)
                else:
                    words.append(self.word(part))
            self.add(Step(words, ";", self.between(parts[0].start_byte, parts[-1].end_byte), assignments, []))
            for redirect in redirects:
                self.redirect(redirect, depth)

    def lines_of(self, command: Node) -> list[list[Node]]:
        """After a pipeline of three, the grammar may take the lines that follow for arguments of its last command."""
        parts = command.children
        if self.data.find(b"\n", command.start_byte, command.end_byte) < 0:
            return [parts]
        lines = [parts[:1]]
        for before, part in pairwise(parts):
            if "\n" in self.between(before.end_byte, part.start_byte).replace("\r", "").replace("\\\n", ""):
                lines.append([])
            lines[-1].append(part)
        return lines

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "replace")

    def substitutions(self, assignment: Node, depth: int) -> None:
        """`OUT=$(pytest)` runs a command whose output we will not see."""
        value, first = assignment.child_by_field_name("value"), len(self.steps)
        if value is not None and value.type == "command_substitution":
            self.enclosed(value, depth)
            for step in self.steps[first:]:
                step.writes.append("/dev/null")

    def enclosed(self, node: Node, depth: int) -> None:
        first, outer, fallback = len(self.steps), self.shell, self.joiner == "||"
        if node.type in ("subshell", "command_substitution"):
            self.shell = (*outer, node.start_byte)
        self.children(node, depth)
        self.shell, self.group = outer, (first, len(self.steps))
        if node.type in BRANCHES or fallback:
            certain = node.type in ("negated_command", "command_substitution", "for_statement")
            for index, step in enumerate(self.steps[first:]):
                step.masked = True
                step.conditional |= bool(index) and not certain
                step.repeated |= node.type.endswith("for_statement")

    def redirect(self, node: Node, depth: int) -> None:
        operand = self.operand()
        if not operand:
            return
        if node.type == "heredoc_redirect":
            operand[-1].stdin = "".join(self.text(child) for child in node.children if child.type == "heredoc_body")
            self.children(node, depth)  # What follows the marker on its line is nested here.
        elif node.type == "file_redirect":
            words = [self.word(child) for child in node.children]
            descriptor = words.pop(0) if words[0].isdigit() else "1"
            if descriptor == "1" and len(words) > 1 and words[0] in (">", ">>", ">|", "&>", "&>>"):
                for step in operand:
                    step.writes.append(words[1])
            if len(words) > 2:  # Arguments that follow a redirection are nested in it.
                operand[-1].words += words[2:]
                operand[-1].source += "".join(" " + self.text(child) for child in node.children[2 - len(words) :])

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def word(self, node: Node) -> str:
        """A word without its quoting. Expansions stay as they are written."""
        text = self.text(node)
        if '"' not in text and "'" not in text and "\\" not in text:
            return text
        kind = node.type
        if kind == "raw_string":
            return text[1:-1]
        if kind == "string":
            return unquoted(text)
        if kind in ("concatenation", "command_name", "variable_assignment"):
            return "".join(self.word(child) for child in node.children)
        return ESCAPE.sub(r"\1", text) if kind == "word" else text
