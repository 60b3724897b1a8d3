"""Knocks a new function out: it returns at once, with the emptiest value of its type.

The body stays below that, so that no import or parameter becomes unused and a generator remains one.
"""

from __future__ import annotations

import re

from tree_sitter import Node

from fornax_lsp.experiments.proof.grammars import Language, text_of
from fornax_lsp.experiments.proof.splices import Splice
from fornax_lsp.experiments.proof.syntax import Body, Source

_DEFAULT = "::core::default::Default::default()"


def knockout(source: Source, function: Node, body: Body) -> tuple[Splice, ...]:
    language = source.grammar.language
    # The conditions are always true, in a way that no compiler takes for dead code.
    if language is Language.PYTHON:
        statement, expression = "return", "None if True else ("
    elif language is Language.SCRIPT:
        nothing = "undefined as never" if re.search(r"\.[cm]?tsx?$", source.path) else "undefined"
        statement, expression = f"if (![].length) return {nothing};", f"![].length ? {nothing} : ("
    elif language is Language.GO:
        statement, expression = f"if true {{ return {_zero_values(function)} }}", ""
    else:
        is_result = re.match(r"[\w:]*Result\b", text_of(function.child_by_field_name("return_type")))
        value = f"Ok({_DEFAULT})" if is_result else _DEFAULT
        statement, expression = f"if true {{ return {value}; }}", f"if true {{ {value} }} else {{"
    if body.brackets:
        closing = b"\n}" if language is Language.RUST else b"\n)"
        return Splice(source.path, body.start, body.start, expression.encode()), Splice(
            source.path, body.end, body.end, closing
        )
    code, first = statement.encode(errors="surrogateescape"), body.statements[0]
    if language is Language.SCRIPT and text_of(first.node).startswith("super("):
        return (Splice(source.path, first.node.end_byte, first.node.end_byte, b"\n" + code),)
    return (source.before(first, code),)


def _zero_values(function: Node) -> str:
    result = function.child_by_field_name("result")
    if result is None:
        return ""
    if result.type != "parameter_list":
        return f"*new({text_of(result)})"
    parts = [part for part in result.named_children if not part.is_extra]
    if any(part.child_by_field_name("name") for part in parts):
        return ""
    return ", ".join(f"*new({text_of(part)})" for part in parts)
