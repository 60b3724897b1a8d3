import * as vscode from "vscode";

import { inert } from "./menu";
import { Condition, Server } from "./server";

type Face = Pick<vscode.StatusBarItem, "text" | "tooltip" | "command" | "backgroundColor">;

export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Fornax";
  const update = () => Object.assign(item, face(server.condition));
  update();
  item.show();
  return vscode.Disposable.from(item, server.onDidChange(update));
}

function face(condition: Condition): Face {
  switch (condition.phase) {
    case "starting":
      return {
        text: "$(loading~spin) Fornax",
        tooltip: "Starting",
        command: "fornax.showLog",
        backgroundColor: undefined,
      };
    case "missing":
    case "stopped":
      return {
        text: `$(debug-disconnect) Fornax: server ${condition.phase}`,
        tooltip: `${condition.problem}\nClick to try again.`,
        command: "fornax.restart",
        backgroundColor: new vscode.ThemeColor("statusBarItem.warningBackground"),
      };
    case "running": {
      const { text, worst, review, transcripts } = condition.status;
      const watched = `${transcripts} transcript${transcripts === 1 ? "" : "s"} watched. Click for the review.`;
      const colour = worst?.code === "CONTRADICTED" ? "errorBackground" : "warningBackground";
      return {
        text: `Fornax: ${inert(text)}`,
        tooltip: [review?.answer, worst?.attention && `“${worst.text}” ${worst.message}`, watched]
          .filter(Boolean)
          .join("\n"),
        command: "fornax.claims.focus",
        backgroundColor: worst?.attention ? new vscode.ThemeColor(`statusBarItem.${colour}`) : undefined,
      };
    }
  }
}
