/** A dismissal can be undone at once, or later from the list of all that was dismissed. */

import * as vscode from "vscode";

import { inert } from "./menu";
import { reviewRequest } from "./protocol";
import { Server } from "./server";

export async function offerUndo(dismissed: unknown): Promise<void> {
  if (await vscode.window.showInformationMessage("Fornax: dismissed. The review lists it, to restore later.", "Undo")) {
    await vscode.commands.executeCommand("fornax.restore", dismissed);
  }
}

/** The argument for `fornax.restore`. */
export async function pickDismissed(server: Server): Promise<unknown> {
  const { worktrees = [] } = (await server.client?.sendRequest(reviewRequest, {})) ?? {};
  const choices = worktrees
    .flatMap(({ dismissed }) => dismissed)
    .map(({ label, message, actions }) => ({
      label: inert(label),
      detail: inert(message),
      argument: actions.find(({ command }) => command === "fornax.restore")?.arguments?.[0] as unknown,
    }));
  const placeHolder = choices.length > 0 ? undefined : "Nothing is dismissed.";
  return (await vscode.window.showQuickPick(choices, { title: "Restore", placeHolder }))?.argument;
}
