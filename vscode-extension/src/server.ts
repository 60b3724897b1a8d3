/** The life of the one server that a window has, whatever its number of folders. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { askUser } from "./consent";
import { findExecutable } from "./executable";
import { FindingArgument, SCHEME, Status, statusChanged } from "./protocol";

export type Condition =
  { phase: "starting" } | { phase: "running"; status: Status } | { phase: "missing" | "stopped"; problem: string };

const STOP_TIMEOUT_MS = 10_000;
const STOPPED: Condition = { phase: "stopped", problem: "The Fornax server has stopped. Its log may say why." };

export class Server {
  condition: Condition = { phase: "starting" };
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the server starts or stops, and whenever a finding changes. */
  readonly onDidChange = this.changed.event;
  private current: lsp.LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(readonly log: vscode.LogOutputChannel) {}

  get client(): lsp.LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  /** The finding that the status bar shows. */
  get worst(): FindingArgument | undefined {
    const worst = this.condition.phase === "running" ? this.condition.status.worst : null;
    return worst ? { finding: worst.id } : undefined;
  }

  /** Restarts wait for each other, so that two quick changes of a setting leave one server. */
  restart(middleware: lsp.Middleware): Promise<void> {
    return (this.queue = this.stop().then(() => this.start(middleware)));
  }

  stop(): Promise<void> {
    return (this.queue = this.queue.then(async () => {
      const client = this.current;
      this.current = undefined;
      await client?.dispose(STOP_TIMEOUT_MS).catch((error: unknown) => {
        this.log.warn(`The server did not stop cleanly: ${String(error)}`);
      });
    }));
  }

  async sendSettings(): Promise<void> {
    // A client that is still starting holds the message until it runs.
    if (this.current?.needsStop()) {
      await this.current.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings: settings() });
    }
  }

  private async start(middleware: lsp.Middleware): Promise<void> {
    const found = findExecutable(this.log);
    if ("problem" in found) {
      this.log.error(found.problem);
      this.enter({ phase: "missing", problem: found.problem });
      void offerRemedies(found.problem);
      return;
    }
    this.log.info(`Starting ${found.command}, found through ${found.source}.`);
    // In a window without folders the server watches its working directory, which should then hold no project.
    const launch = { command: found.command, args: found.args, options: { cwd: __dirname } };
    // The library's own error handler restarts a crashed server, and gives up at five crashes in three minutes.
    const client = (this.current = new lsp.LanguageClient("fornax", "Fornax", launch, {
      documentSelector: [{ scheme: "file" }, { scheme: SCHEME }],
      initializationOptions: () => ({ ...settings(), untrusted: !vscode.workspace.isTrusted }),
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      markdown: { isTrusted: false, supportHtml: false },
      middleware,
    }));
    client.onNotification(statusChanged, (status) => {
      this.enter({ phase: "running", status });
    });
    client.onRequest(lsp.ShowMessageRequest.type, askUser);
    client.onDidChangeState(({ newState }) => {
      if (client === this.current && newState !== lsp.State.Running) {
        this.enter(newState === lsp.State.Starting ? { phase: "starting" } : STOPPED);
      }
    });
    await client.start().catch((error: unknown) => {
      this.log.error(`The server did not start: ${String(error)}`);
    });
  }

  private enter(condition: Condition): void {
    this.condition = condition;
    void vscode.commands.executeCommand("setContext", "fornax.phase", condition.phase);
    this.changed.fire();
  }
}

function settings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration("fornax");
  return Object.fromEntries(["maxAgeHours", "extraFolders", "severity"].map((key) => [key, section.get(key)]));
}

async function offerRemedies(problem: string): Promise<void> {
  const remedy = await vscode.window.showWarningMessage(
    problem,
    { title: "Try Again", command: "fornax.restart", args: [] },
    { title: "Set the Path", command: "workbench.action.openSettings", args: ["fornax.serverPath"] },
  );
  if (remedy) {
    await vscode.commands.executeCommand(remedy.command, ...remedy.args);
  }
}
