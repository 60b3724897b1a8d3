/** The server's messages quote transcripts. Here they reach the screen as text, and as nothing more. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

/**
 * VS Code reads `[label](command:…)` in a notification as a link, and `$(name)` in a label as an icon. Notifications have
 * no escape character, so a word joiner, which is invisible, breaks both patterns.
 */
export function inert(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, "\u2060(");
}

export const inertMiddleware: lsp.Middleware = {
  async provideCodeLenses(document, token, next) {
    const lenses = await next(document, token);
    for (const { command } of lenses ?? []) {
      if (command) {
        command.title = inert(command.title);
      }
    }
    return lenses;
  },
  handleWorkDoneProgress(token, progress, next) {
    if (progress.kind === "begin") {
      progress.title = inert(progress.title);
    }
    progress.message &&= inert(progress.message);
    next(token, progress);
  },
};

export function tellUser({ type, message }: lsp.ShowMessageParams): void {
  if (type === lsp.MessageType.Error) {
    void vscode.window.showErrorMessage(inert(message));
  } else if (type === lsp.MessageType.Warning) {
    void vscode.window.showWarningMessage(inert(message));
  } else {
    void vscode.window.showInformationMessage(inert(message));
  }
}

/**
 * The server asks only for permission, and only after a click. A notification would fold the command and its side effects
 * into one cut line; a dialog shows them whole, as plain text.
 */
export async function askUser({
  message,
  actions,
}: lsp.ShowMessageRequestParams): Promise<lsp.MessageActionItem | null> {
  const [question = "", ...details] = message.split("\n");
  const buttons = (actions ?? []).map((action) => ({
    title: action.title,
    isCloseAffordance: action.title === "Cancel",
    action,
  }));
  const detail = details.join("\n").trim();
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);
  return answer?.action ?? null;
}
