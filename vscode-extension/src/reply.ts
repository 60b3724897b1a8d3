/** "Copy as a reply to the agent". The server words it; only a client has a clipboard. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Row } from "./row";
import { FindingArgument, marksRequest, replyRequest } from "./protocol";
import { Server } from "./server";

const TITLE = "Fornax: Copy as a reply to the agent";

/** A code action, a row of the tree, or the editor's context menu. The palette gives nothing. */
export type ReplySource = FindingArgument | Row | vscode.Uri;

export async function copyReply(server: Server, source?: ReplySource): Promise<void> {
  const given = source instanceof Row ? source.target : source;
  const target = given && "finding" in given ? given : await nearestFinding(server);
  if (!target || !server.client) {
    void vscode.window.showInformationMessage("There is no claim here to reply to.");
    return;
  }
  const { text } = await server.client.sendRequest(replyRequest, target);
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage("$(check) Reply copied: paste it to the agent", 5000);
}

/** Wherever the server offers actions on a finding, the reply joins them. */
export const replyMiddleware: lsp.Middleware = {
  async provideCodeActions(document, range, context, token, next) {
    const actions = (await next(document, range, context, token)) ?? [];
    const [first] = actions;
    const command = first instanceof vscode.CodeAction ? first.command : first;
    const finding = (command?.arguments?.[0] as FindingArgument | undefined)?.finding;
    if (!finding) {
      return actions;
    }
    const reply = new vscode.CodeAction(TITLE, vscode.CodeActionKind.QuickFix);
    reply.command = { title: TITLE, command: "fornax.copyReply", arguments: [{ finding }] };
    return [...actions, reply];
  },
};

/** The finding under the cursor or on its line, or else the worst. */
async function nearestFinding({ client, worst }: Server): Promise<FindingArgument | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (client && editor) {
    const cursor = editor.selection.active;
    const marks = await client.sendRequest(marksRequest, { uri: editor.document.uri.toString() });
    const onLine = marks.filter(({ range }) => range.start.line <= cursor.line && cursor.line <= range.end.line);
    const mark = onLine.find(({ range }) => client.protocol2CodeConverter.asRange(range).contains(cursor)) ?? onLine[0];
    if (mark) {
      return { finding: mark.id };
    }
  }
  return worst;
}
