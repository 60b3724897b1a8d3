/** The server executes the commands. This adapts what goes in, from a row of the tree, and shows what comes out. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { offerUndo, pickDismissed } from "./dismissals";
import { showMenu } from "./menu";
import { showDocument } from "./navigation";
import { Pages } from "./pages";
import { FindingArgument, isPage } from "./protocol";
import { Row } from "./row";
import { Server } from "./server";

interface ExperimentResult {
  outcome: Record<string, unknown>;
}

export function commandMiddleware(server: Server, pages: Pages): lsp.Middleware {
  return {
    async executeCommand(command, [given]: unknown[], next): Promise<unknown> {
      const argument =
        given instanceof Row ? await argumentFor(command, given) : (given ?? (await unprompted(server, command)));
      if (!argument) {
        return undefined;
      }
      if (command === "fornax.chooseAction") {
        return showMenu(server, argument);
      }
      if (command === "fornax.explainTrust") {
        return vscode.commands.executeCommand("workbench.trust.manage");
      }
      const answer: unknown = await next(command, [argument]);
      if (command === "fornax.dismiss") {
        void offerUndo(argument);
      }
      // A proof's answer is in the gutter, which its page would cover.
      const hasPage = command.startsWith("fornax.experiment.") && command !== "fornax.experiment.prove";
      if (hasPage && "completed" in (answer as ExperimentResult).outcome) {
        await pages.showResult({ finding: (argument as FindingArgument).finding });
      }
      return answer;
    },
    window: {
      async showDocument(params) {
        const uri = vscode.Uri.parse(params.uri);
        if (isPage(uri)) {
          pages.show(uri);
        } else {
          await showDocument(uri, params.selection?.start);
        }
        return { success: true };
      },
    },
  };
}

/** The palette and the view's title give no argument. */
async function unprompted(server: Server, command: string): Promise<unknown> {
  if (command === "fornax.restore") {
    return pickDismissed(server);
  }
  return command === "fornax.runSuite" ? { root: server.status?.review?.path } : (server.worst ?? {});
}

/** One button stands for all of a finding's actions with that command, so the user picks where there are several. */
async function argumentFor(command: string, row: Row): Promise<unknown> {
  const choices = row.actions
    .filter((action) => action.command === command)
    .map((action) => ({ label: action.title, argument: action.arguments?.[0] as unknown }));
  if (choices.length > 1) {
    return (await vscode.window.showQuickPick(choices, { title: "Run an experiment in a copy of the project" }))
      ?.argument;
  }
  return choices[0]?.argument ?? row.target;
}
