/** Where a click leads: a line of a file, a conversation or a diff. None takes the place of a page. */

import * as path from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { isDiff, isView } from "./protocol";

/** A link of the server's making, which may end in `#L12`. */
export async function openLink(link: string): Promise<void> {
  const uri = vscode.Uri.parse(link);
  const line = /^L(\d+)$/.exec(uri.fragment)?.[1];
  await (isDiff(uri)
    ? showDiff(uri, { viewColumn: workColumn() })
    : showDocument(
        uri.with({ fragment: "" }),
        line ? { line: Math.max(Number(line) - 1, 0), character: 0 } : undefined,
      ));
}

export function linkTo({ uri, range }: lsp.Location): string {
  return `${uri}#L${range.start.line + 1}`;
}

/** In the column where it already is. A conversation gets a tab that the next file will not replace. */
export async function showDocument(uri: vscode.Uri, at?: lsp.Position): Promise<void> {
  const holds = ({ input }: vscode.Tab) => input instanceof vscode.TabInputText && input.uri.path === uri.path;
  const viewColumn = vscode.window.tabGroups.all.find((group) => group.tabs.some(holds))?.viewColumn ?? workColumn();
  const selection = at && new vscode.Range(at.line, at.character, at.line, at.character);
  await vscode.window.showTextDocument(uri, { viewColumn, selection, preview: !isView(uri) });
}

/** `reverted` names the file as the intervention left it. */
export async function showDiff(reverted: vscode.Uri, options: vscode.TextDocumentShowOptions): Promise<void> {
  const baseline = reverted.with({ path: reverted.path.replace("/intervention/", "/baseline/") });
  const title = `${path.posix.basename(reverted.path)} (baseline ↔ reverted)`;
  await vscode.commands.executeCommand("vscode.diff", baseline, reverted, title, { preview: false, ...options });
}

function workColumn(): vscode.ViewColumn | undefined {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  return [activeTabGroup, ...all].find(({ activeTab }) => !(activeTab?.input instanceof vscode.TabInputWebview))
    ?.viewColumn;
}
