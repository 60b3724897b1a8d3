"""Every message that the server answers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.wording import reply
from fornax_lsp.server.actions import argument_of, flatten
from fornax_lsp.server.app import STATUS, App
from fornax_lsp.server.commands import COMMANDS, Command, menu, standing_of, with_worktree
from fornax_lsp.server.custom_messages import Json, claims_json, finding_json, marks_json
from fornax_lsp.server.diagnostics import SOURCE, severity
from fornax_lsp.server.document_names import Kind
from fornax_lsp.server.documents import name_of
from fornax_lsp.server.finding_page import hover
from fornax_lsp.server.lenses import claim_lenses, file_lenses, findings_of, lenses_at, worst_first
from fornax_lsp.server.marks import At, Mark
from fornax_lsp.server.proof_marks import hover_text
from fornax_lsp.server.review_json import worktree_json

FINDINGS_IN_HOVER = FINDINGS_IN_ACTIONS = 3
GONE = "Fornax no longer has this. Its transcript may have been removed, or grown too old.\n"


def register(app: App) -> None:
    def on(method: str, handler: Callable[[Any], Any], options: Any = None) -> None:
        # pygls sets attributes on a handler, which a bound method would refuse.
        app.ls.feature(method, options)(lambda params: handler(params))

    def command(name: str, handler: Command) -> None:
        async def execute(*arguments: Any) -> Any:
            argument = arguments[0] if arguments else {}
            if len(arguments) > 1 or not isinstance(argument, dict | list) or (argument and isinstance(argument, list)):
                raise JsonRpcInvalidParams(f'{name} takes one object, such as {{"finding": "…"}}')
            return await handler(app, argument or {})  # Lua writes an empty table as a list.

        app.ls.command(name)(execute)

    async def shutdown(_: None) -> None:
        await app.stop()

    async def content(params: types.TextDocumentContentParams) -> types.TextDocumentContentResult:
        text = await app.once_read(lambda: app.pages.text(name_of(params.uri)))
        return types.TextDocumentContentResult(text=GONE if text is None else text)

    async def page(params: Any) -> Json | None:
        key = _text(params, "key") if hasattr(params, "key") else app.shelf.key_of(name_of(_text(params, "uri")))
        found = await app.once_read(lambda: app.pages.by_key(key))
        if found is None:
            return None
        uri = app.documents.uri(found.name)
        return {"key": key, "uri": uri, "title": found.title, "markdown": found.text, "actions": found.actions}

    on(types.INITIALIZE, app.initialize)
    on(types.INITIALIZED, lambda _: app.start())
    app.ls.feature(types.SHUTDOWN)(shutdown)
    on(
        types.WORKSPACE_DID_CHANGE_CONFIGURATION,
        lambda params: app.configure(params.settings),
    )
    on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, lambda params: app.change_workspaces(params.event))
    on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda params: app.files_changed(params.changes))
    on(types.TEXT_DOCUMENT_DID_OPEN, lambda params: app.opened(params.text_document.uri, params.text_document.text))
    on(types.TEXT_DOCUMENT_DID_CHANGE, lambda params: _did_change(app, params))
    on(
        types.TEXT_DOCUMENT_DID_SAVE,
        lambda params: app.saved(params.text_document.uri),
        types.SaveOptions(include_text=False),
    )
    on(types.TEXT_DOCUMENT_DID_CLOSE, lambda params: app.closed(params.text_document.uri))
    on(types.TEXT_DOCUMENT_HOVER, lambda params: _hover(app, params))
    on(
        types.TEXT_DOCUMENT_CODE_LENS,
        lambda params: _lenses(app, params),
        types.CodeLensOptions(resolve_provider=False),
    )
    kinds = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    on(types.TEXT_DOCUMENT_CODE_ACTION, lambda params: _code_actions(app, params), kinds)
    app.ls.feature(types.WORKSPACE_TEXT_DOCUMENT_CONTENT)(content)
    app.ls.feature("fornax/page")(page)
    on(STATUS, lambda _: app.status())
    on("fornax/claims", lambda params: claims_json(app.board, app.marker, app.settings, app.actions, _as_json(params)))
    on("fornax/marks", lambda params: marks_json(app.marker.marks(name_of(_text(params, "uri")))))
    on("fornax/review", lambda _: _review(app))
    on("fornax/rescan", lambda _: app.live.rescan())
    on("fornax/actions", lambda params: [group._asdict() for group in menu(app, _as_json(params))])
    on("fornax/proof", lambda params: app.proof_marks.as_json(name_of(_text(params, "uri"))))
    on("fornax/reply", lambda params: {"text": _reply(app, _text(params, "finding"))})
    on("fornax/report", lambda params: _report(app, params))
    for name, handler in COMMANDS.items():
        command(name, handler)


def _did_change(app: App, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    # We ask for whole texts. pygls keeps a copy too, which serves if a client sends a part all the same.
    app.publisher.edited(app.documents.put(uri, app.ls.workspace.get_text_document(uri).source, is_typed_in=True))


def _lenses(app: App, params: types.CodeLensParams) -> list[types.CodeLens]:
    name = name_of(params.text_document.uri)
    if app.shelf.owns(name) and (key := app.shelf.key_of(name)).startswith(Kind.REVIEW):
        page, lines = app.pages.by_key(key), app.documents.lines(name) or []
        rows = page.rows if page and "\n".join(lines) == page.text else {}
        return [lens for line, row in rows.items() for lens in lenses_at(app.documents.location(name, line).range, row)]
    marks = app.marker.marks(name)
    if marks and marks[0].at is At.CLAIM:
        return claim_lenses(marks, app.actions)
    return file_lenses(marks, name, app.reviews.holding(name), app.actions)


def _hover(app: App, params: types.HoverParams) -> types.Hover | None:
    """In a source file, only over a diagnostic or a proven change: the rest is for the language's own server."""
    marks = [
        mark
        for mark in app.marker.marks(name_of(params.text_document.uri))
        if _is_under(mark, params.position) and (mark.at is At.CLAIM or severity(mark.standing, mark.at, app.settings))
    ]
    proven = app.proof_marks.hover(name_of(params.text_document.uri), params.position.line)
    if not (marks or proven):
        return None
    standings = findings_of(worst_first(marks))
    formats = app.client.can("text_document.hover.content_format") or [types.MarkupKind.Markdown]
    kind = types.MarkupKind.Markdown if types.MarkupKind.Markdown in formats else types.MarkupKind.PlainText
    parts = [hover(each, app.marker, trusted=app.trusted) for each in standings[:FINDINGS_IN_HOVER]]
    text = "\n\n---\n\n".join([*parts, hover_text(proven)] if proven else parts)
    span = proven.first_line if proven and not marks else marks[0].range
    return types.Hover(contents=types.MarkupContent(kind=kind, value=text), range=span)


def _is_under(mark: Mark, position: types.Position) -> bool:
    if mark.at is At.CLAIM:
        return bool(mark.range.start <= position <= mark.range.end)
    return mark.range.start.line <= position.line <= mark.range.end.line


def _code_actions(app: App, params: types.CodeActionParams) -> list[types.Command | types.CodeAction]:
    name, asked, context = name_of(params.text_document.uri), params.range, params.context
    if context.only and types.CodeActionKind.QuickFix not in context.only:
        return []
    marks = app.marker.marks(name)
    on_lines = [m for m in marks if m.range.start.line <= asked.end.line and asked.start.line <= m.range.end.line]
    chosen = [m for m in on_lines if m.range.start <= asked.end and asked.start <= m.range.end] or on_lines
    # Anywhere in a source file will do when the user asks, but a light bulb on its every line would be noise.
    if not chosen and context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        chosen = [mark for mark in marks if mark.at is not At.CLAIM]
    path = None if chosen and chosen[0].at is At.CLAIM else name
    groups = app.actions.groups(findings_of(worst_first(chosen))[:FINDINGS_IN_ACTIONS], path)
    is_wanted = chosen or context.trigger_kind != types.CodeActionTriggerKind.Automatic
    actions = app.proof_marks.actions(name, asked) + flatten(with_worktree(app, groups, path) if is_wanted else [])
    for action in actions:
        action.title = f"Fornax: {action.title}"
    if not app.client.can("text_document.code_action.code_action_literal_support"):
        return list(actions)
    ours = [each for each in context.diagnostics if each.source == SOURCE]
    return [
        types.CodeAction(
            title=command.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[each for each in ours if each.data == {"id": argument_of(command).get("finding")}] or None,
            command=command,
        )
        for command in actions
    ]


def _reply(app: App, id: str) -> str:
    """A doubt about the claim comes before any gap in its tests."""
    standing, gaps = app.board.standing(id), app.proof_marks.reply_to(id)
    if not gaps:
        return reply(standing_of(app, id))
    return f"{reply(standing)}\n\n{gaps}" if standing and standing.attention else gaps


def _review(app: App) -> Json:
    def with_finding(standing: Standing) -> Json:
        return finding_json(standing, app.marker, app.settings, app.actions)

    return {"worktrees": [worktree_json(each, app.reviews, app.actions, with_finding) for each in app.reviews.all()]}


def _report(app: App, params: Any) -> Json:
    standing, wanted = standing_of(app, _text(params, "finding")), getattr(params, "result", None)
    page, results = app.pages.finding(standing), reversed(app.board.store.results(standing.finding.id))
    result = next((each for each in results if (each.slot == wanted if wanted else not each.is_rerun)), None)
    diffs = [diff._asdict() | {"uri": app.pages.diff_uri(result, diff.path)} for diff in result.diffs] if result else []
    return {"uri": app.documents.uri(page.name), "markdown": page.text, "diffs": diffs}


def _as_json(params: Any) -> Json:
    """pygls makes a named tuple of parameters that it has no type for."""
    return dict(params._asdict()) if hasattr(params, "_asdict") else {}


def _text(params: Any, key: str) -> str:
    value = getattr(params, key, None)
    if not isinstance(value, str):
        raise JsonRpcInvalidParams(f"The parameter {key!r} must be a string.")
    return value
