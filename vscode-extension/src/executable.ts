/** Finds the installed server. Nothing is ever downloaded, and no workspace can choose what is run. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export type Search = { command: string; args: string[]; source: string } | { problem: string };

const WINDOWS = process.platform === "win32";
// Not `fornax`: other programs go by that name.
const NAME = WINDOWS ? "fornax-lsp.exe" : "fornax-lsp";

export function findExecutable(log: vscode.LogOutputChannel): Search {
  const chosen = vscode.workspace.getConfiguration("fornax").get<string>("serverPath", "").trim();
  if (chosen) {
    const command = chosen.replace(/^~(?=[\\/])/, () => homedir());
    if (!path.isAbsolute(command) || !isExecutable(command)) {
      return { problem: `The setting fornax.serverPath is not the absolute path of an executable file: ${chosen}` };
    }
    const args = path.parse(command).name === "fornax" ? ["serve"] : [];
    return { command, args, source: "the setting fornax.serverPath" };
  }
  const candidates = usualFolders().map(([folder, source]) => ({ command: path.join(folder, NAME), args: [], source }));
  const found = candidates.find(({ command }) => isExecutable(command));
  if (found) {
    return found;
  }
  log.info(`Looked for the server at:\n${candidates.map(({ command }) => command).join("\n")}`);
  return {
    problem:
      "Fornax cannot find its server. In a clone of the fornax-lsp repository, run `uv tool install .` or `pipx install .`",
  };
}

/** An editor started from a desktop icon often lacks the PATH of the user's shell, so the installers' folders follow it. */
function usualFolders(): [folder: string, source: string][] {
  const { PATH, UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME, XDG_DATA_HOME } = process.env;
  const data = XDG_DATA_HOME || path.join(homedir(), ".local", "share");
  const scripts = WINDOWS ? "Scripts" : "bin";
  const sources: Record<string, (string | undefined)[]> = {
    PATH: PATH?.split(path.delimiter) ?? [],
    "the folders of uv tool and pipx": [
      UV_TOOL_BIN_DIR,
      PIPX_BIN_DIR,
      XDG_BIN_HOME,
      path.join(homedir(), ".local", "bin"),
      path.join(data, "uv", "tools", "fornax-lsp", scripts),
      path.join(data, "pipx", "venvs", "fornax-lsp", scripts),
    ],
  };
  return Object.entries(sources).flatMap(([source, folders]) =>
    folders.filter(maySearch).map((folder): [string, string] => [folder, source]),
  );
}

/** A relative entry of PATH, or an activated `.venv`, would let an untrusted workspace supply the program. */
function maySearch(folder: string | undefined): folder is string {
  if (!folder || !path.isAbsolute(folder)) {
    return false;
  }
  return vscode.workspace.isTrusted || !vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder));
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
