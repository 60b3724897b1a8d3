/** The rows of conversations, turns and claims. */

import * as vscode from "vscode";

import { Code, Conversation, Finding, Turn } from "./protocol";
import { fileRow, icon, Row } from "./row";

export const RED = "problemsErrorIcon.foreground";
export const YELLOW = "problemsWarningIcon.foreground";
export const GREY = "descriptionForeground";

const ICONS: Record<Code, [icon: string, colour: string]> = {
  CONTRADICTED: ["error", RED],
  REVIEW: ["warning", YELLOW],
  UNVERIFIED: ["question", YELLOW],
  UNAVAILABLE: ["circle-slash", GREY],
  VERIFIED: ["pass", "testing.iconPassed"],
  STALE: ["history", "problemsInfoIcon.foreground"],
};

/** It is shut, so it says what is open in it. */
export function conversationRow({ agent, title, time, transcript, working, attention }: Conversation): Row {
  const open = Object.values(attention).reduce((sum, count) => sum + count, 0);
  const alarm = attention.CONTRADICTED ? icon("error", RED) : icon("warning", YELLOW);
  const description = [open > 0 && `${open} open`, agent, working ? "at work" : moment(time)]
    .filter(Boolean)
    .join(", ");
  return new Row(title || agent, {
    id: transcript,
    description,
    tooltip: `${title}\n${description}\n${transcript}`,
    iconPath: open > 0 ? alarm : icon(working ? "pulse" : "comment-discussion"),
    contextValue: "conversation",
    target: { transcript },
    transcript,
  });
}

/** The newest first. A turn without claims has nothing to show. */
export function turnRows({ transcript, turns, earlier }: Conversation): Row[] {
  const rows = turns.filter(({ findings }) => findings.length > 0).map((turn) => turnRow(turn, transcript));
  const older = earlier.map((finding) => claimRow(finding, transcript));
  const all = [...rows.reverse(), ...older];
  return all.length > 0 ? all : [new Row("No claim in its recent turns", {})];
}

function turnRow({ number, prompt, receipt, findings }: Turn, transcript: string): Row {
  const id = `${transcript}\n${number}`;
  const claims = findings.map((finding) => claimRow(finding, id));
  const isOpen = findings.some(({ attention }) => attention);
  // The id changes too, so that a turn folds away when the last of its doubts is settled.
  const properties = { id: `${id}\n${String(isOpen)}`, description: prompt, tooltip: `${prompt}\n${receipt}` };
  return new Row(`Turn ${number}`, properties, claims, isOpen);
}

export function claimRow(finding: Finding, parent: string, step = ""): Row {
  const target = { finding: finding.id };
  const [name, colour] = ICONS[finding.code];
  const isQuiet = !finding.attention && finding.code !== "VERIFIED" && finding.code !== "STALE";
  const state = finding.standing ? "" : finding.dismissed ? ", dismissed" : ", superseded";
  const running = finding.actions.some(({ command }) => command === "fornax.cancel");
  const properties = {
    id: `${parent}\n${finding.id}`,
    description: `${finding.code.toLowerCase()}${state} · ${finding.agent}`,
    tooltip: `“${finding.text}”\n${finding.message}\n${step}`.trim(),
    iconPath: icon(running ? "loading~spin" : name, !finding.standing ? "disabledForeground" : isQuiet ? GREY : colour),
    contextValue: "claim",
    command: { title: "Open the conversation", command: "fornax.openConversation", arguments: [target] },
    target,
    actions: finding.actions,
  };
  const evidence = finding.evidence.map(
    ({ summary }) =>
      new Row(summary, {
        iconPath: icon("output"),
        command: { title: "Show the evidence", command: "fornax.showEvidence", arguments: [target] },
      }),
  );
  const places = finding.places.map(({ label, location, note, role }) =>
    fileRow(label, location, {
      description: note || (role === "edit" ? "edited" : ""),
      tooltip: `${label}\n${note}`.trim(),
      iconPath: icon(role === "edit" ? "edit" : "go-to-file"),
    }),
  );
  const results = finding.results.map(
    ({ id, headline, stale }) =>
      new Row(headline, {
        description: stale && "stale",
        iconPath: icon("beaker"),
        command: { title: "Show the report", command: "fornax.showReport", arguments: [{ ...target, result: id }] },
      }),
  );
  return new Row(finding.label, properties, [...results.reverse(), ...evidence, ...places]);
}

function moment(seconds: number): string {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(vscode.env.language, today ? { timeStyle: "short" } : { month: "short", day: "numeric" });
}
