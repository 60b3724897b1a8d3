"""An editor for the protocol tests: pytest-lsp's client, talking to the real server process."""

import asyncio
import inspect
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from lsprotocol import converters, types
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client

PATIENCE = 60
SERVE = (sys.executable, "-m", "fornax_lsp", "serve", "--stdio")
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


def capabilities(kind):
    if kind == "plain":
        return types.ClientCapabilities()
    able = client_capabilities("neovim@v0.11.0" if kind == "neovim" else "visual-studio-code")
    able.workspace.code_lens = types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    if kind == "virtual":
        able.workspace.text_document_content = types.TextDocumentContentClientCapabilities(dynamic_registration=True)
    return able


async def until(probe):
    """The first true answer."""
    deadline = time.monotonic() + PATIENCE
    while True:
        answer = probe()
        if answer := await answer if inspect.isawaitable(answer) else answer:
            return answer
        assert time.monotonic() < deadline, f"Never came true: {inspect.getsource(probe).strip()}"
        await asyncio.sleep(0.01)


def uri_of(document):
    return document.as_uri() if isinstance(document, Path) else document


def as_json(value):
    if hasattr(value, "_asdict"):
        return {key: as_json(each) for key, each in value._asdict().items()}
    return [as_json(each) for each in value] if isinstance(value, list) else value


class Editor:
    def __init__(self):
        self.client = make_test_lsp_client()
        self.copies, self.statuses, self.refreshes, self.registrations = {}, [], [], []
        self._version = 0
        # lsprotocol would read a code action that has a command as a command.
        self.client.protocol._converter.register_structure_hook(
            types.CodeActionResponse, lambda raw, _: SimpleNamespace(**raw)
        )
        self._on("fornax/status", lambda params: self.statuses.append(as_json(params)))
        self._on(types.WORKSPACE_CODE_LENS_REFRESH, lambda _: self.refreshes.append("lenses"))
        self._on(types.WORKSPACE_TEXT_DOCUMENT_CONTENT_REFRESH, lambda params: self.refreshes.append(params.uri))
        self._on(types.CLIENT_REGISTER_CAPABILITY, lambda params: self.registrations.extend(params.registrations))

    def _on(self, method, handler):
        self.client.feature(method)(handler)

    async def start(self, *folders, kind="vscode", options=None, command=SERVE, wait=True):
        await self.client.start_io(*command)
        self.process = self.client._server
        params = types.InitializeParams(
            capabilities=capabilities(kind),
            root_uri=folders[0].as_uri(),
            workspace_folders=None if kind == "plain" else [workspace_folder(folder) for folder in folders],
            initialization_options=options,
        )
        self.server = (await self.client.initialize_session(params)).capabilities
        self.options = options or {}
        if wait:
            await until(lambda: self.statuses and not self.statuses[-1]["loading"])

    async def stop(self):
        if self.process.returncode is None:
            await asyncio.wait_for(self.client.shutdown_session(), PATIENCE)
        await self.client.stop()

    async def kill(self):
        self.process.kill()
        await self.process.wait()

    async def configure(self, **options):
        """Also a barrier: afterwards, all that the server knew has been published."""
        self.options = options or self.options
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"fornax": self.options}))
        await self.ask("fornax/status")
        seen = len(self.statuses)
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"fornax": self.options}))
        await until(lambda: len(self.statuses) > seen)

    settle = configure

    async def ask(self, method, **params):
        return as_json(await self.client.protocol.send_request_async(method, params))

    async def execute(self, command, finding=None, **argument):
        argument |= {"finding": finding} if finding else {}
        return await self.client.workspace_execute_command_async(types.ExecuteCommandParams(command, [argument]))

    async def findings(self):
        worktrees = (await self.ask("fornax/claims"))["worktrees"]
        turns = [turn for tree in worktrees for conversation in tree["conversations"] for turn in conversation["turns"]]
        return [finding for turn in turns for finding in turn["findings"]]

    async def view(self, story):
        """The URI of its view, once the server follows it."""

        async def find():
            worktrees = (await self.ask("fornax/claims"))["worktrees"]
            listed = [each for tree in worktrees for each in tree["conversations"]]
            return next((each["uri"] for each in listed if each["transcript"] == str(story.path)), None)

        return await until(find)

    def text(self, document):
        uri = uri_of(document)
        return self.copies[uri] if uri in self.copies else Path(to_fs_path(uri)).read_bytes().decode()

    def open(self, document, text=None):
        uri = uri_of(document)
        self.copies[uri] = self.text(uri) if text is None else text
        item = types.TextDocumentItem(uri=uri, language_id="text", version=0, text=self.copies[uri])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, document, text):
        self._version += 1
        self.copies[uri_of(document)] = text
        changed = types.VersionedTextDocumentIdentifier(version=self._version, uri=uri_of(document))
        changes = [types.TextDocumentContentChangeWholeDocument(text=text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(changed, changes))

    def save(self, path, text):
        self.type(path, text)
        path.write_bytes(text.encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self._named(path)))

    def close(self, document):
        del self.copies[uri_of(document)]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self._named(document)))

    def diagnostics(self, document):
        return list(self.client.diagnostics.get(uri_of(document), ()))

    def squiggles(self, document):
        """Each diagnostic as its code, its severity and the words under it."""
        return [
            (each.code, types.DiagnosticSeverity(each.severity).name, self.words(document, each.range))
            for each in self.diagnostics(document)
        ]

    async def shows(self, document, *squiggles):
        try:
            await until(
                lambda: (
                    len(self.diagnostics(document)) == len(squiggles) and self.squiggles(document) == list(squiggles)
                )
            )
        except AssertionError:
            raise AssertionError(f"{document} shows {self.squiggles(document)}, not {squiggles}") from None
        return self.diagnostics(document)

    def words(self, document, span):
        span = converters.get_converter().structure(span, types.Range) if isinstance(span, dict) else span
        codec, width = CODECS[self.server.position_encoding]
        line = [*re.split(r"\r\n|\r|\n", self.text(document)), *[""] * (span.start.line + 1)][span.start.line]
        return line.encode(codec)[span.start.character * width : span.end.character * width].decode(codec, "replace")

    async def lenses(self, document):
        return list(await self.client.text_document_code_lens_async(types.CodeLensParams(self._named(document))))

    async def titles(self, document):
        return [lens.command.title for lens in await self.lenses(document)]

    async def hover(self, document, position):
        answer = await self.client.text_document_hover_async(types.HoverParams(self._named(document), position))
        return answer and answer.contents.value

    async def actions(self, document, span, **context):
        context = types.CodeActionContext(diagnostics=self.diagnostics(document), **context)
        params = types.CodeActionParams(self._named(document), span, context)
        return list(await self.client.text_document_code_action_async(params))

    def _named(self, document):
        return types.TextDocumentIdentifier(uri_of(document))


def workspace_folder(folder):
    return types.WorkspaceFolder(uri=folder.as_uri(), name=folder.name)
