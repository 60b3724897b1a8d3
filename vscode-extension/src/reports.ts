/** An experiment's result: the server's page, rendered, and each reverted file in the diff editor. */

import { createHash } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";

import { FindingArgument, reportRequest } from "./protocol";
import { Server } from "./server";

const DIFF_SCHEME = "fornax-diff";
// The page holds the whole diff, so a wide revert need not bury the user in tabs.
const MOST_DIFF_TABS = 5;
// Not a numbered column: VS Code would make that one active, and the user's next save would miss their file.
const BESIDE = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };

export class Reports implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(DIFF_SCHEME, {
    provideTextDocumentContent: (uri) => this.texts.get(uri.query),
  });

  constructor(private readonly server: Server) {}

  /** A result may come minutes after the click, so it opens beside the user's work and leaves the focus there. */
  async show(target: FindingArgument): Promise<void> {
    const report = await this.server.client?.sendRequest(reportRequest, target);
    if (!report) {
      return;
    }
    for (const diff of report.diffs.slice(0, MOST_DIFF_TABS)) {
      await vscode.commands.executeCommand(
        "vscode.diff",
        this.hold(diff.path, diff.baseline ?? ""),
        this.hold(diff.path, diff.intervention ?? ""),
        `${path.basename(diff.path)} (baseline ↔ reverted)`,
        BESIDE,
      );
    }
    await showPage(vscode.Uri.parse(report.uri));
  }

  dispose(): void {
    this.provider.dispose();
  }

  /** A text is named by its digest, so a report that is shown again finds its tabs open. */
  private hold(file: string, text: string): vscode.Uri {
    const query = createHash("sha256").update(text).digest("hex");
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme: DIFF_SCHEME, path: path.posix.join("/", file), query });
  }
}

export async function showPage(uri: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand("vscode.openWith", uri, "vscode.markdown.preview.editor", BESIDE);
}
