import * as vscode from "vscode";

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
      const { text, worst } = condition.status;
      return {
        text: `Fornax: ${text}`,
        tooltip: worst ? `“${worst.text}”\n${worst.message}` : "Open the latest conversation",
        // No argument: VS Code would drop a click that crosses an update of the item.
        command: "fornax.openConversation",
        backgroundColor:
          worst?.code === "CONTRADICTED" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined,
      };
    }
  }
}
