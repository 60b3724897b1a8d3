/** The rows of a worktree's review: what is open, worst first, then the checks, and then the rest, shut. */

import * as path from "node:path";

import { claimRow, conversationRow, GREY, RED, YELLOW } from "./claimRows";
import { Check, Conversation, Entry, Review } from "./protocol";
import { fileRow, icon, opens, Row } from "./row";

const CHECKS_SHOWN_OPEN = 6;
const SECTIONS = {
  Checks: "checklist",
  Changed: "diff",
  "Checks changed openly": "note",
  Dismissed: "eye-closed",
  History: "history",
};
type Section = keyof typeof SECTIONS;
const MARKS: Record<string, [icon: string, colour: string] | undefined> = {
  "✕": ["error", RED],
  "!": ["warning", YELLOW],
  "?": ["question", GREY],
  "↻": ["history", "problemsInfoIcon.foreground"],
  "✓": ["pass", "testing.iconPassed"],
};

/** Only where there are several. */
export function worktreeRow(review: Review, conversations: Conversation[]): Row {
  const properties = {
    id: review.path,
    description: review.answer.replace(review.mark, "").trim(),
    tooltip: `${review.path}\n${review.answer}`,
    iconPath: icon("repo", MARKS[review.mark]?.[1]),
    contextValue: "worktree",
    target: { root: review.path },
    actions: review.actions,
  };
  return new Row(path.basename(review.path), properties, reviewRows(review, conversations), !review.ready);
}

export function reviewRows(review: Review, conversations: Conversation[]): Row[] {
  const section = (label: Section, children: Row[], description = String(children.length), expanded = false) => {
    // VS Code indents rows unevenly unless all have an icon.
    const properties = { id: `${review.path}\n${label}`, description, iconPath: icon(SECTIONS[label]) };
    return children.length > 0 ? [new Row(label, properties, children, expanded)] : [];
  };
  const entries = (listed: Entry[], isOpen: boolean) =>
    listed.map((entry) => entryRow(entry, `${review.path}\n${String(isOpen)}`, isOpen));
  const { checks, changed, changedTitle } = review;
  const files = changed.map(({ label, location }) => fileRow(label, location));
  return [
    ...entries(review.open, true),
    ...section("Checks", checks.map(checkRow), undefined, checks.length <= CHECKS_SHOWN_OPEN),
    ...section("Changed", files, changedTitle.replace("changed ", "")),
    ...section("Checks changed openly", entries(review.disclosed, false)),
    ...section("Dismissed", entries(review.dismissed, false)),
    ...section("History", conversations.map(conversationRow)),
  ];
}

function entryRow(entry: Entry, parent: string, isOpen: boolean): Row {
  const { id, label, message, step, location, actions, parts, finding } = entry;
  if (finding) {
    return claimRow(finding, parent, isOpen ? step : "");
  }
  // An unchecked change is everyday work, and no warning.
  const isFile = entry.reason === "unchecked_change" || entry.reason === "narrow_check";
  const [name, colour] = isFile ? ["circle-large-outline", GREY] : (MARKS[entry.mark] ?? ["warning", YELLOW]);
  const properties = {
    id: `${parent}\n${id}`,
    tooltip: isOpen ? `${message}\n${step}` : message,
    iconPath: icon(name, isOpen ? colour : "disabledForeground"),
    actions,
  };
  if (isFile && parts.length === 0) {
    return fileRow(label, location, { ...properties, description: entry.noun });
  }
  const children = parts.map((part) => entryRow(part, parent, isOpen));
  return new Row(label, { ...properties, command: opens(location) }, children);
}

function checkRow({ label, mark, facts, failures }: Check): Row {
  const [name, colour] = MARKS[mark] ?? ["question", GREY];
  const properties = { description: label, tooltip: `${label}\n${facts.join(", ")}`, iconPath: icon(name, colour) };
  const children = failures.map(
    ({ label: test, note, location }) =>
      new Row(test, { description: note, iconPath: icon("go-to-file"), command: opens(location) }),
  );
  // A long command would push the result out of sight. What goes without saying is left to the tooltip.
  const telling = facts.filter((fact) => !["whole", "fresh", "recorded"].includes(fact));
  return new Row(telling.join(" · "), properties, children);
}
