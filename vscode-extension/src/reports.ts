/** An experiment's result: the server's page, rendered, and each reverted file in the diff editor. */

import * as path from "node:path";
import * as vscode from "vscode";

import { FindingArgument, reportRequest } from "./protocol";
import { Server } from "./server";

const DIFF_SCHEME = "fornax-diff";
// The page holds the whole diff, so a wide revert need not bury the user in tabs.
const MOST_DIFF_TABS = 5;

export class Reports implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private serial = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(DIFF_SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.query),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (uri.scheme === DIFF_SCHEME && isClosed && !isInSomeTab(uri)) {
        this.texts.delete(uri.query);
      }
    }),
  );

  constructor(private readonly server: Server) {}

  /** A result may come minutes after the click, so it opens beside the user's work and leaves the focus there. */
  async show(target: FindingArgument): Promise<void> {
    const report = await this.server.client?.sendRequest(reportRequest, target);
    if (!report) {
      return;
    }
    const viewColumn = vscode.ViewColumn.Beside;
    for (const diff of report.diffs.slice(0, MOST_DIFF_TABS)) {
      await vscode.commands.executeCommand(
        "vscode.diff",
        this.hold(diff.path, diff.baseline),
        this.hold(diff.path, diff.intervention),
        `${path.basename(diff.path)} (baseline ↔ reverted)`,
        { viewColumn, preserveFocus: true, preview: false },
      );
    }
    await showPage(vscode.Uri.parse(report.uri), viewColumn);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private hold(file: string, text: string | null): vscode.Uri {
    const query = String(++this.serial);
    this.texts.set(query, text ?? "");
    return vscode.Uri.from({ scheme: DIFF_SCHEME, path: path.posix.join("/", file), query });
  }
}

export async function showPage(uri: vscode.Uri, viewColumn: vscode.ViewColumn): Promise<void> {
  const options = { viewColumn, preserveFocus: true, preview: false };
  await vscode.commands.executeCommand("vscode.openWith", uri, "vscode.markdown.preview.editor", options);
}

function isInSomeTab(uri: vscode.Uri): boolean {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs.map((tab) => tab.input))
    .filter((input) => input instanceof vscode.TabInputTextDiff)
    .some(({ original, modified }) => [original.query, modified.query].includes(uri.query));
}
