/** How the conversation view looks. Its text, squiggles and lenses come from the server. */

import * as vscode from "vscode";

import { isView } from "./protocol";

const LANGUAGE = "fornax-conversation";

/**
 * The view has a language of its own, coloured as Markdown. As Markdown proper, an agent's words would get clickable
 * links and a preview that loads images, and Markdown linters would mix their squiggles with the verdicts.
 */
export function presentConversations(): vscode.Disposable {
  function present(document: vscode.TextDocument): void {
    if (isView(document.uri) && document.languageId !== LANGUAGE) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  }
  vscode.workspace.textDocuments.forEach(present);
  return vscode.workspace.onDidOpenTextDocument(present);
}
