/** Beside each line of a conversation, its worst standing verdict. Only what has attention is coloured as an alarm. */

import * as vscode from "vscode";

import { isView, Mark, marksRequest } from "./protocol";
import { Server } from "./server";

const ICONS = ["verified", "contradicted", "warning", "doubt", "stale"] as const;

export function markClaims(server: Server, extension: vscode.Uri): vscode.Disposable {
  const decorations = ICONS.map((icon) => ({
    icon,
    type: vscode.window.createTextEditorDecorationType({
      gutterIconPath: vscode.Uri.joinPath(extension, "media", `${icon}.svg`),
      gutterIconSize: "80%",
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  }));

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    const marks = (await server.client?.sendRequest(marksRequest, { uri: uri.toString() })) ?? [];
    for (const { icon, type } of editor.document.version === version ? decorations : []) {
      const lines = marks.filter((each) => each.worst && each.standing && iconOf(each) === icon);
      editor.setDecorations(
        type,
        lines.map(({ range: { start } }) => new vscode.Range(start.line, start.character, start.line, start.character)),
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
    ...decorations.map(({ type }) => type),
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

function iconOf({ code, attention }: Mark): (typeof ICONS)[number] {
  if (attention) {
    return code === "CONTRADICTED" ? "contradicted" : "warning";
  }
  return code === "VERIFIED" ? "verified" : code === "STALE" ? "stale" : "doubt";
}
