/** A row of the Review tree. Labels and tooltips are plain strings, which VS Code never reads as Markdown. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { linkTo } from "./navigation";
import { FindingArgument } from "./protocol";

export class Row extends vscode.TreeItem {
  /** What a command takes when it is run on this row, and is not among its actions. */
  target?: FindingArgument | { transcript: string } | { root: string };
  actions: lsp.Command[] = [];
  /** The conversation whose turns are this row's children. They are asked for when it is opened. */
  transcript?: string;

  constructor(
    label: string,
    properties: Partial<Row>,
    readonly children: Row[] = [],
    expanded = false,
  ) {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const isLeaf = children.length === 0 && !properties.transcript;
    super(label, isLeaf ? None : expanded ? Expanded : Collapsed);
    Object.assign(this, properties);
    // VS Code remembers by id whether a row is open, so a row that gains its first child would stay shut.
    this.id &&= isLeaf ? `${this.id}\nempty` : this.id;
    // The menus in package.json show a button for each command named here.
    this.contextValue = [this.contextValue, ...this.actions.map(({ command }) => command)].join(" ");
  }
}

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
}

export function opens(location: lsp.Location | null): vscode.Command | undefined {
  return location ? { title: "Open", command: "fornax.openLink", arguments: [linkTo(location)] } : undefined;
}

/** A side bar is narrow, so the name comes first and its folder after it. */
export function fileRow(place: string, location: lsp.Location | null, properties: Partial<Row> = {}): Row {
  const cut = place.lastIndexOf("/");
  const description = [properties.description, place.slice(0, Math.max(cut, 0))].filter(Boolean).join(" · ");
  const defaults = { tooltip: place, iconPath: icon("file"), command: opens(location) };
  return new Row(place.slice(cut + 1), { ...defaults, ...properties, description });
}
