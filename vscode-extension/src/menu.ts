/** The menu behind a row of lenses: all that can be done about each claim on the line. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { actionsRequest, FindingArgument, marksRequest, MenuGroup } from "./protocol";
import { Server } from "./server";

type Choice = vscode.QuickPickItem & { action?: lsp.Command };

export async function showMenu(server: Server, about: object): Promise<void> {
  const groups = (await server.client?.sendRequest(actionsRequest, about)) ?? [];
  // Of several claims, each would repeat the same list. So the user first says which.
  const group = groups.length > 1 ? await pickGroup(groups) : groups[0];
  if (group) {
    const choice = await vscode.window.showQuickPick(choices(group), { title: group.about });
    await runAction(choice?.action);
  }
}

/** VS Code offers no code actions in a read-only editor, so the conversation has the menu on their key. */
export async function showActionsAtCursor(server: Server, { document, selection }: vscode.TextEditor): Promise<void> {
  const marks = (await server.client?.sendRequest(marksRequest, { uri: document.uri.toString() })) ?? [];
  const { line } = selection.active;
  const [finding, ...others] = marks
    .filter(({ range }) => range.start.line <= line && line <= range.end.line)
    .map(({ id }) => id);
  if (finding) {
    await showMenu(server, { finding, others });
  } else {
    vscode.window.setStatusBarMessage("There is no claim on this line.", 3000);
  }
}

export async function runAction(action: lsp.Command | undefined): Promise<void> {
  if (action) {
    await vscode.commands.executeCommand(action.command, action.arguments?.[0]);
  }
}

async function pickGroup(groups: MenuGroup[]): Promise<MenuGroup | undefined> {
  const items = groups.map((group) => ({ label: inert(group.about), description: inert(group.state), group }));
  return (await vscode.window.showQuickPick(items, { title: "Which one?" }))?.group;
}

function choices({ actions }: MenuGroup): Choice[] {
  const finding = (actions[0]?.arguments?.[0] as Partial<FindingArgument> | undefined)?.finding;
  const reply = { title: "Copy as a reply to the agent", command: "fornax.copyReply", arguments: [{ finding }] };
  const all = finding ? [...actions.slice(0, 1), reply, ...actions.slice(1)] : actions;
  return all.map((action) => ({ label: action.title, action }));
}

/** VS Code would draw `$(name)` as an icon. */
export function inert(text: string): string {
  return text.replaceAll("$(", "$ (");
}
