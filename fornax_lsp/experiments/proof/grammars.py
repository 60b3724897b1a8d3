"""What the proof needs to know of each language's syntax tree, as the names of its kinds of node."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import tree_sitter
import tree_sitter_go
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript

from fornax_watchers.decoding import decode_text


class Language(StrEnum):
    PYTHON = "python"
    SCRIPT = "script"  # JavaScript and TypeScript.
    GO = "go"
    RUST = "rust"


class Grammar(NamedTuple):
    """A place is a kind of node and one of its fields, as "arrow_function.body". Without a field, any child has it."""

    language: Language
    load: Callable[[], object]
    blocks: frozenset[str]  # They hold a row of statements.
    lists: frozenset[str]  # The blocks whose members are declared and not executed, so that no probe can stand there.
    bare: Mapping[str, tuple[bytes, bytes]]  # Places that hold one piece of code, with what encloses it and a probe.
    functions: frozenset[str]
    clauses: frozenset[str]  # Branches of a statement, which count as executed only when they are taken.
    wrappers: frozenset[str]  # They stand around a declaration.
    named: frozenset[str]  # Declarations with a field `name`.
    prefixes: frozenset[str]  # They belong to the statement that follows.
    binders: frozenset[str]  # Places where a name gets its value.
    silent: frozenset[str]  # They change nothing that a test could see.


def _kinds(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A node may end in a comment, so what closes them starts a line.
_PARENTHESES, _BRACES = (b"(%b, ", b"\n)"), (b"{ %b; ", b"\n}")

PYTHON = Grammar(
    Language.PYTHON,
    tree_sitter_python.language,
    blocks=_kinds("module block"),
    lists=_kinds(""),
    bare={"lambda.body": (b"(%b or (", b"))")},
    functions=_kinds("function_definition lambda"),
    clauses=_kinds("elif_clause else_clause except_clause finally_clause case_clause"),
    wrappers=_kinds("decorated_definition expression_statement"),
    named=_kinds("function_definition class_definition"),
    prefixes=_kinds(""),
    binders=_kinds(
        "assignment.left for_statement.left for_in_clause.left as_pattern.alias named_expression.name parameters"
        " lambda_parameters default_parameter.name typed_default_parameter.name"
    ),
    silent=_kinds("comment line_continuation string_end pass_statement"),
)
JAVASCRIPT = Grammar(
    Language.SCRIPT,
    tree_sitter_javascript.language,
    blocks=_kinds("program statement_block class_body switch_body"),
    lists=_kinds("class_body switch_body object"),
    bare={"arrow_function.body": _PARENTHESES, "if_statement.consequence": _BRACES, "else_clause": _BRACES},
    functions=_kinds(
        "function_declaration generator_function_declaration function_expression generator_function arrow_function"
        " method_definition"
    ),
    clauses=_kinds("else_clause catch_clause finally_clause switch_case switch_default"),
    wrappers=_kinds("export_statement expression_statement"),
    named=_kinds(
        "function_declaration generator_function_declaration method_definition class_declaration"
        " abstract_class_declaration enum_declaration internal_module"
    ),
    prefixes=_kinds("decorator"),
    binders=_kinds(
        "variable_declarator.name assignment_expression.left formal_parameters arrow_function.parameter"
        " for_in_statement.left catch_clause.parameter pair_pattern.value field_definition.property"
        " public_field_definition.name pair.key"
    ),
    silent=_kinds(
        "comment hash_bang_line empty_statement export type_annotation type_parameters type_arguments"
        " accessibility_modifier interface_declaration type_alias_declaration ambient_declaration function_signature"
        " method_signature abstract_method_signature index_signature implements_clause ' \""
    ),
)
GO = Grammar(
    Language.GO,
    tree_sitter_go.language,
    blocks=_kinds("source_file block statement_list"),
    lists=_kinds("source_file"),
    bare={"if_statement.alternative": _BRACES},
    functions=_kinds("function_declaration method_declaration func_literal"),
    clauses=_kinds("expression_case default_case type_case communication_case"),
    wrappers=_kinds(""),
    named=_kinds("function_declaration method_declaration"),
    prefixes=_kinds(""),
    binders=_kinds(
        "short_var_declaration.left range_clause.left var_spec.name const_spec.name type_spec.name type_alias.name"
        " parameter_declaration.name variadic_parameter_declaration.name"
    ),
    silent=_kinds("comment empty_statement"),
)
RUST = Grammar(
    Language.RUST,
    tree_sitter_rust.language,
    blocks=_kinds("source_file block declaration_list match_block"),
    lists=_kinds("source_file declaration_list match_block"),
    bare=dict.fromkeys(("closure_expression.body", "match_arm.value", "else_clause"), _BRACES),
    functions=_kinds("function_item closure_expression"),
    clauses=_kinds("else_clause match_arm"),
    wrappers=_kinds(""),
    named=_kinds(
        "function_item struct_item enum_item union_item trait_item type_item mod_item const_item static_item"
        " macro_definition"
    ),
    prefixes=_kinds("attribute_item"),
    binders=_kinds(
        "let_declaration.pattern let_condition.pattern for_expression.pattern parameter.pattern closure_parameters"
    ),
    silent=_kinds(
        "line_comment block_comment empty_statement inner_attribute_item visibility_modifier function_signature_item"
        " shebang"
    ),
)
_BY_SUFFIX = {
    ".py": PYTHON,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), JAVASCRIPT._replace(load=tree_sitter_typescript.language_typescript)),
    ".tsx": JAVASCRIPT._replace(load=tree_sitter_typescript.language_tsx),
    ".go": GO,
    ".rs": RUST,
}


def grammar_of(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1])


def language_of(path: str) -> Language | None:
    return grammar.language if (grammar := grammar_of(path)) else None


def parse(grammar: Grammar, data: bytes) -> tree_sitter.Node:
    return tree_sitter.Parser(_loaded(grammar.load)).parse(data).root_node


def text_of(node: tree_sitter.Node | None) -> str:
    return decode_text(node.text or b"", "surrogateescape") if node else ""


@cache
def _loaded(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())
