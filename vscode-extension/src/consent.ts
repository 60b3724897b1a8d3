import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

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
