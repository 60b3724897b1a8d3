"""Every message that the server answers."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.pages import hover
from fornax_lsp.board.view import Span
from fornax_lsp.board.wording import message_elsewhere, reply
from fornax_lsp.server.actions import DISMISS, OPEN_CONVERSATION, SHOW_EVIDENCE, code_actions, lenses
from fornax_lsp.server.app import STATUS, App
from fornax_lsp.server.custom_messages import Json, claims_json, finding_json, marks_json
from fornax_lsp.server.diagnostics import SOURCE, severity
from fornax_lsp.server.documents import name_of
from fornax_lsp.server.interfaces import ATTRIBUTE, CANCEL, RERUN, REVERT
from fornax_lsp.server.marks import At, Mark

FINDINGS_IN_HOVER = 3
GONE = "This conversation is no longer followed.\n"


def register(app: App) -> None:
    def on(method: str, handler: Callable[[Any], Any], options: Any = None) -> None:
        # pygls sets attributes on a handler, which a bound method would refuse.
        app.ls.feature(method, options)(lambda params: handler(params))

    def command(name: str, handler: Callable[[App, str, Json], Awaitable[Any]]) -> None:
        async def execute(*arguments: Any) -> Any:
            argument = arguments[0] if arguments else {}
            if len(arguments) > 1 or not isinstance(argument, dict | list) or (argument and isinstance(argument, list)):
                raise JsonRpcInvalidParams(f'{name} takes one object, such as {{"finding": "…"}}')
            return await handler(app, name, argument or {})  # Lua writes an empty table as a list.

        app.ls.command(name)(execute)

    async def shutdown(_: None) -> None:
        await app.stop()

    on(types.INITIALIZE, app.initialize)
    on(types.INITIALIZED, lambda _: app.start())
    app.ls.feature(types.SHUTDOWN)(shutdown)
    on(
        types.WORKSPACE_DID_CHANGE_CONFIGURATION,
        lambda params: app.configure(params.settings),
    )
    on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, lambda params: app.change_workspaces(params.event))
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
    on(types.WORKSPACE_TEXT_DOCUMENT_CONTENT, lambda params: _content(app, params.uri))
    on(STATUS, lambda _: app.status())
    on("fornax/claims", lambda _: claims_json(app.board, app.marker, app.settings, app.experiments))
    on("fornax/marks", lambda params: marks_json(app.marker.marks(name_of(_text(params, "uri")))))
    on("fornax/reply", lambda params: {"text": reply(_standing(app, _text(params, "finding")))})
    on("fornax/report", lambda params: _report(app, _standing(app, _text(params, "finding"))))
    command(SHOW_EVIDENCE, _show_evidence)
    command(OPEN_CONVERSATION, _open_conversation)
    command(DISMISS, _dismiss)
    for name in (RERUN, REVERT, ATTRIBUTE, CANCEL):
        command(name, _run)


def _did_change(app: App, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    # We ask for whole texts. pygls keeps a copy too, which serves if a client sends a part all the same.
    app.publisher.edited(app.documents.put(uri, app.ls.workspace.get_text_document(uri).source))


def _lenses(app: App, params: types.CodeLensParams) -> list[types.CodeLens]:
    name = name_of(params.text_document.uri)
    return lenses(app.marker.marks(name), name, app.experiments)


def _hover(app: App, params: types.HoverParams) -> types.Hover | None:
    """In a source file, only over a diagnostic: elsewhere the hover belongs to the language's own server."""
    marks = [
        mark
        for mark in app.marker.marks(name_of(params.text_document.uri))
        if _is_under(mark, params.position) and (mark.at is At.CLAIM or severity(mark.standing, mark.at, app.settings))
    ]
    if not marks:
        return None
    standings = list({mark.standing.finding.id: mark.standing for mark in marks}.values())
    formats = app.client.can("text_document.hover.content_format") or [types.MarkupKind.Markdown]
    kind = types.MarkupKind.Markdown if types.MarkupKind.Markdown in formats else types.MarkupKind.PlainText
    text = "\n\n---\n\n".join(map(hover, standings[:FINDINGS_IN_HOVER]))
    return types.Hover(contents=types.MarkupContent(kind=kind, value=text), range=marks[0].range)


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
    actions = list(code_actions(chosen, name, app.experiments))
    if not app.client.can("text_document.code_action.code_action_literal_support"):
        return [command for _, command in actions]
    ours = [each for each in context.diagnostics if each.source == SOURCE]
    return [
        types.CodeAction(
            title=command.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[each for each in ours if each.data == {"id": mark.standing.finding.id}] or None,
            command=command,
        )
        for mark, command in actions
    ]


def _content(app: App, uri: str) -> types.TextDocumentContentResult:
    return types.TextDocumentContentResult(text=app.shelf.texts.get(name_of(uri), GONE))


def _report(app: App, standing: Standing) -> Json:
    name, text = app.publisher.put_page(standing)
    diffs = next(
        (result.diffs for result in reversed(app.board.store.results(standing.finding.id)) if result.diffs), ()
    )
    return {"uri": app.documents.uri(name), "markdown": text, "diffs": [diff._asdict() for diff in diffs]}


async def _show_evidence(app: App, _: str, argument: Json) -> types.Location:
    standing = _standing(app, argument.get("finding"))
    name, _ = app.publisher.put_page(standing)
    location = types.Location(uri=app.documents.uri(name), range=app.documents.range(Span(0, 0, 0, 0), []))
    evidence = "; ".join(piece.summary for piece in standing.finding.evidence)
    app.client.show(location, f"{message_elsewhere(standing)}{evidence and f' Evidence: {evidence}.'}")
    return location


async def _open_conversation(app: App, _: str, argument: Json) -> types.Location | None:
    if argument.get("finding") is not None:
        standing = _standing(app, argument["finding"])
        app.publisher.put_view(standing.thread)
        location = app.marker.claim(standing)
    else:
        wanted = argument.get("transcript")
        thread = next((each for each in app.board.threads() if wanted in (None, each.path, each.real_path)), None)
        if thread is None:
            app.client.say(
                "Fornax has found no such conversation." if wanted else "Fornax has found no conversation here yet."
            )
            return None
        last = len(thread.view().lines) - 2
        uri = app.documents.uri(app.publisher.put_view(thread))
        location = types.Location(uri=uri, range=app.documents.range(Span(last, 0, last, 0), []))
    app.client.show(location, "This editor cannot open the conversation for you.")
    return location


async def _dismiss(app: App, _: str, argument: Json) -> None:
    finding = _standing(app, argument.get("finding")).finding.id
    app.board.dismiss(finding)
    app.refresh(finding)


async def _run(app: App, name: str, argument: Json) -> Any:
    standing = _standing(app, argument.get("finding"))
    answer = await app.experiments.execute(name, standing, argument)
    if name == RERUN and answer is None:
        now = app.board.standing(standing.finding.id) or standing
        return finding_json(now, app.marker, app.settings, app.experiments)
    return answer


def _standing(app: App, finding: object) -> Standing:
    standing = app.board.standing(finding) if isinstance(finding, str) else None
    if standing is None:
        raise JsonRpcInvalidParams("Fornax knows no such finding. Its transcript may have been changed or removed.")
    return standing


def _text(params: Any, key: str) -> str:
    value = getattr(params, key, None)
    if not isinstance(value, str):
        raise JsonRpcInvalidParams(f"The parameter {key!r} must be a string.")
    return value
