/** Keeps the Claims tree live. It asks the server only while the tree is on screen. */

import * as vscode from "vscode";

import { Row, worktreeRow } from "./claimRows";
import { claimsRequest } from "./protocol";
import { Server } from "./server";

export class ClaimsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("fornax.claims", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  private readonly subscriptions: vscode.Disposable;
  private roots: Row[] = [];
  private shown = "";
  private latestRequest = 0;

  constructor(private readonly server: Server) {
    const update = () => {
      this.update().catch((error: unknown) => {
        server.log.warn(`The Claims view was not updated: ${String(error)}`);
      });
    };
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.view.onDidChangeVisibility(update),
      server.onDidChange(update),
    );
  }

  getChildren(row?: Row): Row[] {
    return row ? row.children : this.roots;
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async update(): Promise<void> {
    const { client, condition } = this.server;
    const alarmed = condition.phase === "running" && condition.status.worst?.code === "CONTRADICTED";
    const value = alarmed ? (condition.status.counts.CONTRADICTED ?? 0) : 0;
    this.view.badge = { value, tooltip: `${value} contradicted` };
    if (!this.view.visible) {
      return;
    }
    const request = ++this.latestRequest;
    const worktrees = client ? (await client.sendRequest(claimsRequest, {})).worktrees : [];
    // Redrawing closes tooltips and drops a click in flight, so an unchanged tree is left alone.
    const answer = JSON.stringify(worktrees);
    if (request === this.latestRequest && answer !== this.shown) {
      this.shown = answer;
      this.roots = worktrees.map(worktreeRow);
      this.changed.fire();
    }
  }
}
