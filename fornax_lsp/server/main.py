"""The language server on stdio."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from fornax_lsp.server.app import App
from fornax_lsp.server.handlers import register
from fornax_verifiers.redaction import redact
from fornax_verifiers.text import plain

LONGEST_LOG_ENTRY = 8000
CLIENT_MISTAKES = (JsonRpcInvalidParams, JsonRpcMethodNotFound)  # The answer says all that there is to say.

log = logging.getLogger(__name__)


def serve_stdio() -> None:
    stderr = logging.StreamHandler()
    stderr.setFormatter(RedactingFormatter("fornax %(levelname)s: %(message)s"))
    stderr.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], CLIENT_MISTAKES)))
    logging.basicConfig(level=logging.WARNING, handlers=[stderr])
    logging.getLogger("pygls").setLevel(logging.ERROR)  # It warns of every cancellation that comes after the answer.
    # Whole texts, because pygls corrupts its copy when it applies an edit after U+2028 or a form feed.
    sync = types.TextDocumentSyncKind.Full
    server = QuietServer("fornax", version("fornax-lsp"), text_document_sync_kind=sync, protocol_cls=MendedProtocol)
    register(App(server))
    # The protocol gets the real stdout to itself, so that no stray print can corrupt it.
    protocol = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    server.start_io(stdout=protocol)


class MendedProtocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """JSON-RPC lets a message leave out its parameters, but pygls would never answer such a one of ours."""
        if "jsonrpc" in data and "method" in data and self.get_message_type(data["method"]) is None:
            data.setdefault("params", None)
        return super().structure_message(data)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """In the request's own task. pygls would start another, and leave it running when the request is cancelled."""
        command, arguments, _ = next(super().lsp_workspace__execute_command(params))
        return await command(*arguments)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        _run_at_once(super().lsp_text_document__did_change(params))

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        _run_at_once(super().lsp_text_document__did_open(params))

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        _run_at_once(super().lsp_text_document__did_close(params))


def _run_at_once(steps: Iterable[tuple[Callable[..., None], tuple[Any, ...], object]]) -> None:
    """pygls keeps a future for ever for each notification that it handles in steps, which is one a keystroke."""
    for handler, arguments, _ in steps:
        handler(*arguments)


class QuietServer(LanguageServer):
    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show the user each error, unredacted. The log is the place for it."""
        if not isinstance(error, CLIENT_MISTAKES):
            log.error("%s %s", error, getattr(error, "data", ""))


class RedactingFormatter(logging.Formatter):
    """An exception may quote a transcript or a document."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(plain(super().format(record)))[:LONGEST_LOG_ENTRY]
