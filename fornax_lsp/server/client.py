"""What we tell or ask the editor, kept within what it says that it can do."""

from __future__ import annotations

import asyncio
import contextlib
from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from fornax_lsp.server.documents import SCHEME
from fornax_verifiers.text import one_line

LOADING = "fornax/loading"
LONGEST_MESSAGE = 1000
REGISTRATION_PATIENCE = 10.0


class Client:
    def __init__(self, ls: LanguageServer) -> None:
        self._ls = ls
        self._told: set[str] = set()
        self._progress: Future[Any] | None = None
        self._is_loading = self._is_showing_progress = False

    def can(self, capability: str) -> Any:
        """The value of a capability, named by its dotted path, or None."""
        value: Any = self._ls.client_capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return value

    def notice(self, text: str) -> None:
        """Something is wrong that the user may want to mend. It is said once."""
        if text not in self._told:
            self._told.add(text)
            self.say(text, types.MessageType.Warning)

    def say(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._ls.window_show_message(types.ShowMessageParams(type=kind, message=_inert(text)))

    async def choose(self, question: str, choices: list[str]) -> str:
        """Gives "" if the user chose nothing."""
        items = [types.MessageActionItem(title=title) for title in choices]
        asked = types.ShowMessageRequestParams(type=types.MessageType.Info, message=_inert(question), actions=items)
        with contextlib.suppress(JsonRpcException):
            if choice := await self._ls.window_show_message_request_async(asked):
                return choice.title
        return ""

    def show(self, location: types.Location, otherwise: str) -> None:
        if self.can("window.show_document.support"):
            cursor = types.Range(start=location.range.start, end=location.range.start)
            self._ls.window_show_document(types.ShowDocumentParams(uri=location.uri, take_focus=True, selection=cursor))
        else:
            self.say(f"{otherwise} See {location.uri}, line {location.range.start.line + 1}.")

    def refresh_lenses(self) -> None:
        if self.can("workspace.code_lens.refresh_support"):
            self._ls.workspace_code_lens_refresh(None)

    def refresh_document(self, uri: str) -> None:
        self._ls.workspace_text_document_content_refresh(types.TextDocumentContentRefreshParams(uri=uri))

    async def take_virtual_documents(self) -> bool:
        if self.can("workspace.text_document_content.dynamic_registration"):
            method = types.WORKSPACE_TEXT_DOCUMENT_CONTENT
            registration = types.Registration(id=method, method=method, register_options={"schemes": [SCHEME]})
            with contextlib.suppress(JsonRpcException, TimeoutError):
                asked = types.RegistrationParams(registrations=[registration])
                await asyncio.wait_for(self._ls.client_register_capability_async(asked), REGISTRATION_PATIENCE)
                return True
        return False

    def watch_files(self) -> None:
        """The editor watches the workspace anyway, so its events cost no watch of ours."""
        if self.can("workspace.did_change_watched_files.dynamic_registration"):
            method, everything = types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"watchers": [{"globPattern": "**/*"}]}
            registration = types.Registration(id=method, method=method, register_options=everything)
            self._ls.client_register_capability(types.RegistrationParams(registrations=[registration]))

    def show_loading(self, done: int, waiting: int) -> None:
        """Progress of the history. It ends when nothing is waiting, and never begins if there is no history."""
        if waiting and self._progress is None and self.can("window.work_done_progress"):
            self._progress = self._ls.window_work_done_progress_create(
                types.WorkDoneProgressCreateParams(token=LOADING)
            )
            self._progress.add_done_callback(self._begin_loading)
        self._is_loading = bool(waiting)
        if self._is_showing_progress:
            percentage = 100 * done // max(done + waiting, 1)
            report = types.WorkDoneProgressReport(message=f"{done} of {done + waiting}", percentage=percentage)
            self._report(report if waiting else types.WorkDoneProgressEnd())
            self._is_showing_progress = bool(waiting)

    def _begin_loading(self, created: Future[Any]) -> None:
        if not created.cancelled() and created.exception() is None:
            self._report(types.WorkDoneProgressBegin(title="Fornax: reading transcripts", percentage=0))
            self._is_showing_progress = self._is_loading
            if not self._is_loading:
                self._report(types.WorkDoneProgressEnd())

    def _report(self, value: object) -> None:
        self._ls.progress(types.ProgressParams(token=LOADING, value=value))


def _inert(text: str) -> str:
    """VS Code makes links of Markdown in a message."""
    return one_line(signed(text), LONGEST_MESSAGE).replace("](", "] (")


def signed(text: str) -> str:
    """A message names its sender, once."""
    return text if text.startswith("Fornax") else f"Fornax: {text}"
