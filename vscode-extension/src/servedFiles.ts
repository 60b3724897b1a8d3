/** The server's documents as a read-only file system, whose tabs VS Code restores after a reload. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { isDiff, SCHEME } from "./protocol";
import { Server } from "./server";

const NO_SERVER = "This is shown again once the Fornax server runs.\n";

interface Version {
  bytes: Buffer;
  mtime: number;
}

export class ServedFiles implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly versions = new Map<string, Version>();
  private readonly subscriptions: vscode.Disposable;
  private lastTime = Date.now();

  constructor(private readonly server: Server) {
    let wasRunning = false;
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isReadonly: true, isCaseSensitive: true }),
      server.onDidRewrite((uri) => {
        this.refresh(uri);
      }),
      // The server tells of changes only to what is open, and only of its own.
      vscode.workspace.onDidOpenTextDocument(({ uri }) => {
        this.refresh(uri);
      }),
      server.onDidChange(() => {
        const isRunning = server.condition.phase === "running";
        if (isRunning && !wasRunning) {
          this.refreshAll();
        }
        wasRunning = isRunning;
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.versions.delete(uri.toString())),
    );
  }

  refreshAll(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      this.refresh(uri);
    }
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { bytes, mtime } = await this.version(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.version(uri)).bytes;
  }

  readDirectory = () => [];
  watch = () => vscode.Disposable.from();
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.subscriptions.dispose();
  }

  private refresh(uri: vscode.Uri): void {
    if (uri.scheme !== SCHEME) {
      return;
    }
    const known = this.versions.get(uri.toString());
    this.fetch(uri).then(
      (version) => {
        if (version !== known) {
          this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
        }
      },
      (error: unknown) => {
        this.server.log.warn(`${uri.toString()} was not updated: ${String(error)}`);
      },
    );
  }

  private async version(uri: vscode.Uri): Promise<Version> {
    // Other extensions look for their settings beside whatever is open.
    if (!isDiff(uri) && !uri.path.endsWith(".md")) {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
    return this.versions.get(uri.toString()) ?? (await this.fetch(uri));
  }

  private async fetch(uri: vscode.Uri): Promise<Version> {
    const client = await this.server.started();
    const answer = await client?.sendRequest(lsp.TextDocumentContentRequest.type, { uri: uri.toString() });
    const bytes = Buffer.from(answer?.text ?? NO_SERVER);
    let version = this.versions.get(uri.toString());
    if (!version?.bytes.equals(bytes)) {
      // VS Code reads a file again only if its time has moved on.
      this.lastTime = Math.max(Date.now(), this.lastTime + 1);
      version = { bytes, mtime: this.lastTime };
      this.versions.set(uri.toString(), version);
    }
    return version;
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
