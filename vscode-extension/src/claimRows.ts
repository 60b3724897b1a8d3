/** The rows of the Claims tree. Labels and tooltips are plain strings, which VS Code never reads as Markdown. */

import * as path from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Code, Conversation, Finding, FindingArgument, Turn, Worktree } from "./protocol";

const ICONS: Record<Code, [icon: string, colour: string]> = {
  CONTRADICTED: ["error", "problemsErrorIcon.foreground"],
  REVIEW: ["warning", "problemsWarningIcon.foreground"],
  UNVERIFIED: ["question", "problemsWarningIcon.foreground"],
  UNAVAILABLE: ["circle-slash", "descriptionForeground"],
  VERIFIED: ["pass", "testing.iconPassed"],
  STALE: ["history", "problemsInfoIcon.foreground"],
};

export class Row extends vscode.TreeItem {
  /** What a command takes when it is run on this row. */
  target?: FindingArgument | { transcript: string };
  actions: lsp.Command[] = [];

  constructor(
    label: string,
    properties: Partial<Row>,
    readonly children: Row[] = [],
    expanded = false,
  ) {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    super(label, children.length === 0 ? None : expanded ? Expanded : Collapsed);
    Object.assign(this, properties);
    // VS Code remembers by id whether a row is open, so a row that gains its first child would stay shut.
    this.id &&= children.length === 0 ? `${this.id}\nempty` : this.id;
  }
}

export function worktreeRow(worktree: Worktree): Row {
  const properties = { id: worktree.path, tooltip: worktree.path, iconPath: new vscode.ThemeIcon("repo") };
  const conversations = worktree.conversations.map((conversation, index) =>
    conversationRow(conversation, `${worktree.path}\n${conversation.transcript}`, index === 0),
  );
  return new Row(path.basename(worktree.path), properties, conversations, true);
}

function conversationRow(conversation: Conversation, id: string, newest: boolean): Row {
  const { agent, title, time, transcript, working } = conversation;
  const properties = {
    id,
    description: `${agent}, ${working ? "at work" : moment(time)}`,
    tooltip: `${title}\n${transcript}`,
    iconPath: new vscode.ThemeIcon(working ? "pulse" : "comment-discussion"),
    contextValue: "conversation",
    target: { transcript },
  };
  const turns = [...conversation.turns].reverse().map((turn) => turnRow(turn, `${id}\n${turn.number}`));
  return new Row(title || agent, properties, turns, newest || working);
}

function turnRow({ number, prompt, receipt, findings }: Turn, id: string): Row {
  const properties = { id, description: prompt, tooltip: `${prompt}\n${receipt}` };
  const claims = findings.map((finding) => claimRow(finding, `${id}\n${finding.id}`));
  const stands = findings.some(({ standing }) => standing);
  // The id changes too, so that a turn folds away when the last of its claims is superseded.
  return new Row(`Turn ${number}`, { ...properties, id: `${id}\n${String(stands)}` }, claims, stands);
}

function claimRow(finding: Finding, id: string): Row {
  const target = { finding: finding.id };
  const [icon, colour] = ICONS[finding.code];
  const state = finding.standing ? "" : finding.dismissed ? ", dismissed" : ", superseded";
  const running = finding.actions.some(({ command }) => command === "fornax.cancel");
  const properties = {
    id,
    description: finding.code.toLowerCase() + state,
    tooltip: `“${finding.text}”\n${finding.message}`,
    iconPath: new vscode.ThemeIcon(
      running ? "loading~spin" : icon,
      new vscode.ThemeColor(finding.standing ? colour : "disabledForeground"),
    ),
    // The menus in package.json show a button for each command named here.
    contextValue: ["claim", ...finding.actions.map(({ command }) => command)].join(" "),
    command: { title: "Open the conversation", command: "fornax.openConversation", arguments: [target] },
    target,
    actions: finding.actions,
  };
  const evidence = finding.evidence.map(
    ({ summary }) =>
      new Row(summary, {
        iconPath: new vscode.ThemeIcon("output"),
        command: { title: "Show the evidence", command: "fornax.showEvidence", arguments: [target] },
      }),
  );
  const results = finding.results.map(
    ({ id, headline, stale }) =>
      new Row(headline, {
        description: stale && "stale",
        iconPath: new vscode.ThemeIcon("beaker"),
        command: { title: "Show the report", command: "fornax.showReport", arguments: [{ ...target, result: id }] },
      }),
  );
  const alarming = finding.standing && finding.code === "CONTRADICTED";
  return new Row(finding.text, properties, [...evidence, ...results], alarming);
}

function moment(seconds: number): string {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(vscode.env.language, today ? { timeStyle: "short" } : { month: "short", day: "numeric" });
}
