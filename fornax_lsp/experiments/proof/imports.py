"""Statements that only wire files together, and how to bring back one name that such a statement imported."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from fornax_lsp.experiments.proof.grammars import Language, text_of

EVERYTHING = "*"  # Stands for the names of an import that does not list them.

_KINDS = frozenset(
    "import_statement import_from_statement future_import_statement import_declaration package_clause"
    " use_declaration extern_crate_declaration".split()
)
_REQUIRE = re.compile(r"require\([^()]+\)(?:\.\w+)*")
_EXPORT = re.compile(r"__all__\b|(?:module\.exports|(?:module\.)?exports\.\w+)\s*=\s*(?:\w+|\{[\w\s,]*\})\s*;?\Z")
_GO_VERSION = re.compile(r"[/.]v\d+$")


def is_wiring(node: Node) -> bool:
    """An import, or a list of exports."""
    if node.type == "export_statement":
        value = node.child_by_field_name("value")
        return not node.child_by_field_name("declaration") and (value is None or value.type == "identifier")
    if node.type == "mod_item":
        return node.child_by_field_name("body") is None
    if node.type == "expression_statement":
        return bool(_EXPORT.match(text_of(node)))
    if node.type in ("lexical_declaration", "variable_declaration"):
        return all(_REQUIRE.fullmatch(text_of(each.child_by_field_name("value"))) for each in node.named_children)
    return node.type in _KINDS


def imported(language: Language, node: Node) -> Iterator[tuple[str, str]]:
    """Each name that this wiring binds, with a statement that binds it alone."""
    readers = {Language.PYTHON: _python, Language.SCRIPT: _script, Language.GO: _go, Language.RUST: _rust}
    return readers[language](node)


def go_imports(node: Node) -> Iterator[tuple[str, Node]]:
    """Without an alias, the package's name can only be guessed from its path."""
    for child in node.named_children:
        if child.type == "import_spec":
            path = _GO_VERSION.sub("", text_of(child.child_by_field_name("path")).strip('"`'))
            yield text_of(child.child_by_field_name("name")) or re.split("[/-]", path)[-1], child
        else:
            yield from go_imports(child)


def _python(node: Node) -> Iterator[tuple[str, str]]:
    if node.type not in ("import_statement", "import_from_statement"):
        return
    module = text_of(node.child_by_field_name("module_name"))
    lead = f"from {module} import" if module else "import"
    if node.named_children[-1].type == "wildcard_import":
        yield EVERYTHING, f"{lead} *"
    for name in node.children_by_field_name("name"):
        yield text_of(name.child_by_field_name("alias") or name).partition(".")[0], f"{lead} {text_of(name)}"


def _script(node: Node) -> Iterator[tuple[str, str]]:
    source = text_of(node.child_by_field_name("source"))
    for child in node.named_children:
        if child.type == "import_clause":
            for part in child.named_children:
                if part.type != "named_imports":
                    yield _last_word(part), f"import {text_of(part)} from {source};"
                for each in part.named_children if part.type == "named_imports" else ():
                    yield _last_word(each), f"import {{ {text_of(each)} }} from {source};"
        elif child.type == "variable_declarator" and (target := child.child_by_field_name("name")):
            value = text_of(child.child_by_field_name("value"))
            if target.type == "identifier":
                yield text_of(target), f"const {text_of(child)};"
            for each in target.named_children:
                yield _last_word(each), f"const {{ {text_of(each)} }} = {value};"


def _go(node: Node) -> Iterator[tuple[str, str]]:
    return ((name, f"import {text_of(spec)}") for name, spec in go_imports(node))


def _rust(node: Node, prefix: str = "") -> Iterator[tuple[str, str]]:
    if node.type in ("mod_item", "extern_crate_declaration"):
        yield _last_word(node), text_of(node)
    elif node.type == "use_declaration":
        yield from _rust(node.named_children[-1])
    elif node.type == "scoped_use_list":
        yield from _rust(node.named_children[-1], f"{prefix}{text_of(node.child_by_field_name('path'))}::")
    elif node.type == "use_list":
        for child in node.named_children:
            yield from () if child.is_extra else _rust(child, prefix)
    else:
        path = (prefix + text_of(node)).replace("::self", "")
        yield re.split(r"::|\s", path)[-1], f"use {path};"


def _last_word(node: Node) -> str:
    return "".join(re.findall(r"[\w$]+", text_of(node))[-1:])
