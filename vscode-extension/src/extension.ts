import * as vscode from "vscode";

import { ClaimsView } from "./claimsView";
import { commandMiddleware } from "./commands";
import { markVerifiedClaims, presentConversations, showActions } from "./conversation";
import { FindingArgument } from "./protocol";
import { copyReply, replyMiddleware, ReplySource } from "./reply";
import { Reports } from "./reports";
import { Server } from "./server";
import { createStatusItem } from "./statusItem";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Fornax", { log: true });
  const server = (running = new Server(log));
  const reports = new Reports(server);
  const restart = () => server.restart({ ...replyMiddleware, ...commandMiddleware(server, reports) });

  context.subscriptions.push(
    log,
    reports,
    new ClaimsView(server),
    createStatusItem(server),
    presentConversations(),
    markVerifiedClaims(server, context.extensionUri),
    vscode.commands.registerCommand("fornax.restart", restart),
    vscode.commands.registerCommand("fornax.showLog", () => {
      log.show();
    }),
    vscode.commands.registerCommand("fornax.copyReply", (source?: ReplySource) => copyReply(server, source)),
    vscode.commands.registerTextEditorCommand("fornax.showActions", (editor) => void showActions(editor)),
    vscode.commands.registerCommand("fornax.showReport", (target: FindingArgument) => reports.show(target)),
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
