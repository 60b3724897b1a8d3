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
  private readonly rewritten = new vscode.EventEmitter<vscode.Uri>();
  /** Fires when a document that the server serves has a new text. */
  readonly onDidRewrite = this.rewritten.event;
  private current: lsp.LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(readonly log: vscode.LogOutputChannel) {}

  get client(): lsp.LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  /** Waits while the server starts. Gives nothing if it is missing or has stopped. */
  async started(): Promise<lsp.LanguageClient | undefined> {
    while (this.condition.phase === "starting") {
      await this.nextChange();
    }
    return this.client;
  }

  get status(): Status | undefined {
    return this.condition.phase === "running" ? this.condition.status : undefined;
  }

  /** The worst standing finding. */
  get worst(): FindingArgument | undefined {
    const worst = this.status?.worst;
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
      this.offerRemedies(found.problem);
      return;
    }
    this.enter({ phase: "starting" });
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
      middleware: { ...middleware, handleRegisterCapability: (params, next) => this.register(params, next) },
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
      this.enter(STOPPED);
    });
  }

  /** The library would serve the server's documents in a way that VS Code does not restore after a reload. */
  private async register(params: lsp.RegistrationParams, next: lsp.RegistrationRequest.HandlerSignature) {
    this.current?.onRequest(lsp.TextDocumentContentRefreshRequest.type, ({ uri }) => {
      this.rewritten.fire(vscode.Uri.parse(uri));
    });
    const registrations = params.registrations.filter(({ method }) => method !== lsp.TextDocumentContentRequest.method);
    await next({ registrations }, new vscode.CancellationTokenSource().token);
  }

  /** As progress, because no other kind of notification can be taken back once the server is there. */
  private offerRemedies(problem: string): void {
    const setting = encodeURIComponent(JSON.stringify("fornax.serverPath"));
    const remedies = `[Try again](command:fornax.restart) or [set its path](command:workbench.action.openSettings?${setting}).`;
    const title = `${problem.replaceAll("](", "] (")} ${remedies}`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, () => this.nextChange());
  }

  private nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.onDidChange(() => {
        listener.dispose();
        resolve();
      });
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
