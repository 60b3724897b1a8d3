/** How the conversation view looks. Its text, squiggles and lenses come from the server. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { isView, marksRequest } from "./protocol";
import { Server } from "./server";

const LANGUAGE = "fornax-conversation";

/** In the column where it already is, and in a tab that the next file will not replace. */
export async function showConversation(uri: vscode.Uri, at: lsp.Position = { line: 0, character: 0 }): Promise<void> {
  const holds = ({ input }: vscode.Tab) => input instanceof vscode.TabInputText && input.uri.path === uri.path;
  const viewColumn = vscode.window.tabGroups.all.find((group) => group.tabs.some(holds))?.viewColumn;
  const selection = new vscode.Range(at.line, at.character, at.line, at.character);
  await vscode.window.showTextDocument(uri, { viewColumn, selection, preview: false });
}

/**
 * The view has a language of its own, coloured as Markdown. As Markdown proper, an agent's words would get clickable
 * links and a preview that loads images, and Markdown linters would mix their squiggles with the verdicts.
 */
export function presentConversations(): vscode.Disposable {
  return vscode.workspace.onDidOpenTextDocument((document) => {
    if (isView(document.uri) && document.languageId !== LANGUAGE) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  });
}

/** VS Code offers no code actions in a read-only editor, so the view lists them itself. */
export async function showActions({ document, selection }: vscode.TextEditor): Promise<void> {
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    document.uri,
    selection,
  );
  const choices = actions.flatMap(({ title, command }) =>
    command?.command.startsWith("fornax.") ? [{ label: title, command }] : [],
  );
  const placeHolder = choices.length > 0 ? undefined : "There is no claim on this line.";
  const choice = await vscode.window.showQuickPick(choices, { placeHolder });
  if (choice) {
    await vscode.commands.executeCommand(choice.command.command, choice.command.arguments?.[0]);
  }
}

export function markVerifiedClaims(server: Server, extension: vscode.Uri): vscode.Disposable {
  const decoration = vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.joinPath(extension, "media", "verified.svg"),
    gutterIconSize: "80%",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    const marks = (await server.client?.sendRequest(marksRequest, { uri: uri.toString() })) ?? [];
    if (editor.document.version === version) {
      const starts = marks
        .filter(({ code }) => code === "VERIFIED")
        .map(({ range }) => new vscode.Position(range.start.line, range.start.character));
      editor.setDecorations(
        decoration,
        starts.map((start) => new vscode.Range(start, start)),
      );
    }
  }

  function markAll(): void {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => isView(document.uri))) {
      mark(editor).catch((error: unknown) => {
        server.log.warn(`No gutter marks: ${String(error)}`);
      });
    }
  }

  return vscode.Disposable.from(
    decoration,
    server.onDidChange(markAll),
    vscode.window.onDidChangeVisibleTextEditors(markAll),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (isView(document.uri)) {
        // The client library hears of the change after us, and the server must have the new text first.
        setImmediate(markAll);
      }
    }),
  );
}
