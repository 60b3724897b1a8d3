/** Keeps the Review tree live. It asks the server only while the tree is on screen, and only for what is unfolded. */

import * as vscode from "vscode";

import { turnRows } from "./claimRows";
import { claimsRequest, Conversation, reviewRequest } from "./protocol";
import { reviewRows, worktreeRow } from "./reviewRows";
import { Row } from "./row";
import { Server } from "./server";

const UNTRUSTED = "Re-runs and experiments are off, because this workspace is not trusted.";

export class ReviewView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("fornax.claims", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  private readonly subscriptions: vscode.Disposable;
  private readonly unfolded = new Set<string>();
  private roots: Row[] = [];
  private shown = "";
  private latestRequest = 0;

  constructor(private readonly server: Server) {
    const update = () => {
      this.update().catch((error: unknown) => {
        server.log.warn(`The Review view was not updated: ${String(error)}`);
      });
    };
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.view.onDidChangeVisibility(update),
      this.view.onDidCollapseElement(({ element }) => this.unfolded.delete(element.transcript ?? "")),
      this.view.onDidExpandElement(({ element }) => element.transcript && this.unfolded.add(element.transcript)),
      server.onDidChange(update),
    );
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (row?.transcript) {
      this.unfolded.add(row.transcript);
      return (await this.conversation(row.transcript)).flatMap(turnRows);
    }
    return row ? row.children : this.roots;
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async conversation(transcript: string): Promise<Conversation[]> {
    const answer = await this.server.client?.sendRequest(claimsRequest, { transcript });
    return answer?.worktrees.flatMap(({ conversations }) => conversations) ?? [];
  }

  private async update(): Promise<void> {
    const { client, status } = this.server;
    const value = status?.attention ?? 0;
    this.view.badge = { value, tooltip: `${value} to look at` };
    if (!this.view.visible) {
      return;
    }
    const request = ++this.latestRequest;
    const [reviews, history, ...turns] = await Promise.all([
      client?.sendRequest(reviewRequest, {}),
      client?.sendRequest(claimsRequest, { turns: 0 }),
      ...[...this.unfolded].map((transcript) => this.conversation(transcript)),
    ]);
    // Redrawing closes tooltips and drops a click in flight, so an unchanged tree is left alone.
    const answer = JSON.stringify([reviews, history, turns]);
    if (request !== this.latestRequest || answer === this.shown) {
      return;
    }
    this.shown = answer;
    const worktrees = reviews?.worktrees ?? [];
    const conversations = (root: string) => history?.worktrees.find(({ path }) => path === root)?.conversations ?? [];
    const only = worktrees.length === 1 ? worktrees[0] : undefined;
    this.roots = only
      ? reviewRows(only, conversations(only.path))
      : worktrees.map((review) => worktreeRow(review, conversations(review.path)));
    const notes = [only && `${only.answer}.`, only?.working && "An agent is at work."];
    notes.push(worktrees.length > 0 && !vscode.workspace.isTrusted && UNTRUSTED);
    this.view.message = notes.filter(Boolean).join(" ");
    this.changed.fire();
  }
}
