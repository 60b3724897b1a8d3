import * as vscode from "vscode";

import { commandMiddleware } from "./commands";
import { presentConversations } from "./conversation";
import { findExecutable } from "./executable";
import { markClaims } from "./gutter";
import { showActionsAtCursor } from "./menu";
import { openLink } from "./navigation";
import { Pages } from "./pages";
import { markProofs } from "./proofGutter";
import { rescan, ResultArgument } from "./protocol";
import { copyReply, replyMiddleware, ReplySource } from "./reply";
import { ReviewView } from "./reviewView";
import { ServedFiles } from "./servedFiles";
import { Server } from "./server";
import { createStatusItem } from "./statusItem";
import { markUncheckedFiles } from "./uncheckedFiles";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Fornax", { log: true });
  const server = (running = new Server(log));
  const files = new ServedFiles(server);
  const pages = new Pages(server, files, context.extensionUri);
  const restart = () => server.restart({ ...replyMiddleware, ...commandMiddleware(server, pages) });

  context.subscriptions.push(
    log,
    files,
    pages,
    new ReviewView(server),
    markUncheckedFiles(server),
    createStatusItem(server),
    presentConversations(),
    markClaims(server, context.extensionUri),
    markProofs(server),
    vscode.commands.registerCommand("fornax.restart", restart),
    vscode.commands.registerCommand("fornax.showLog", () => {
      log.show();
    }),
    vscode.commands.registerCommand("fornax.copyReply", (source?: ReplySource) => copyReply(server, source)),
    vscode.commands.registerTextEditorCommand(
      "fornax.showActions",
      (editor) => void showActionsAtCursor(server, editor),
    ),
    vscode.commands.registerCommand("fornax.showReport", (target: ResultArgument) => pages.showResult(target)),
    vscode.commands.registerCommand("fornax.openLink", (link: string) => openLink(link)),
    // The user may come back from a terminal in which they changed files, or installed the server.
    vscode.window.onDidChangeWindowState(async ({ focused }) => {
      if (focused && server.condition.phase === "missing" && !("problem" in findExecutable(log))) {
        await restart();
      } else if (focused) {
        await server.client?.sendNotification(rescan, {});
      }
    }),
    // The server learns of trust only when it starts, so that no later setting can lift the restriction.
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("fornax.serverPath")) {
        await restart();
      } else if (change.affectsConfiguration("fornax")) {
        await server.sendSettings();
      }
    }),
  );
  void restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
