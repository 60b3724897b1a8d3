/** A quiet ring, in the Explorer and on the tab, on each file that a finished turn left unchecked. */

import * as vscode from "vscode";

import { Server } from "./server";

export function markUncheckedFiles(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let messages = new Map<string, string>();

  function update(): void {
    const before = messages;
    messages = new Map(server.status?.unchecked.map(({ uri, message }) => [vscode.Uri.parse(uri).toString(), message]));
    const differing = [...before.keys(), ...messages.keys()].filter((uri) => before.get(uri) !== messages.get(uri));
    if (differing.length > 0) {
      changed.fire(differing.map((uri) => vscode.Uri.parse(uri)));
    }
  }

  return vscode.Disposable.from(
    server.onDidChange(update),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration(uri) {
        const tooltip = messages.get(uri.toString());
        return tooltip ? new vscode.FileDecoration("○", tooltip) : undefined;
      },
    }),
  );
}
