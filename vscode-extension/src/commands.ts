/** The server executes the commands. This adapts what goes in, from a row of the tree, and shows what comes out. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Row } from "./claimRows";
import { inert } from "./messages";
import { FindingArgument, SCHEME } from "./protocol";
import { Reports, showPage } from "./reports";

interface ExperimentResult {
  outcome: Record<string, unknown>;
}

export function commandMiddleware(reports: Reports): lsp.Middleware {
  return {
    async executeCommand(command, [given]: unknown[], next): Promise<unknown> {
      const argument = given instanceof Row ? await argumentFor(command, given) : (given ?? {});
      if (!argument) {
        return undefined;
      }
      const answer: unknown = await next(command, [argument]);
      if (command.startsWith("fornax.experiment.") && "completed" in (answer as ExperimentResult).outcome) {
        await reports.show({ finding: (argument as FindingArgument).finding });
      } else if (command === "fornax.openConversation" && !answer) {
        void vscode.window.showInformationMessage("No agent has left a recent transcript for this workspace.");
      }
      return answer;
    },
    window: {
      async showDocument(params, token, next) {
        const uri = vscode.Uri.parse(params.uri);
        if (uri.scheme === SCHEME && uri.path.startsWith("/pages/")) {
          await showPage(uri, vscode.ViewColumn.Beside);
          return { success: true };
        }
        return next(params, token);
      },
    },
  };
}

/** One button stands for all of a finding's actions with that command, so the user picks where there are several. */
async function argumentFor(command: string, row: Row): Promise<unknown> {
  const choices = row.actions
    .filter((action) => action.command === command)
    .map((action) => ({ label: inert(action.title), argument: action.arguments?.[0] as unknown }));
  if (choices.length > 1) {
    return (await vscode.window.showQuickPick(choices, { title: "Run an experiment in a copy of the project" }))
      ?.argument;
  }
  return choices[0]?.argument ?? row.target;
}
