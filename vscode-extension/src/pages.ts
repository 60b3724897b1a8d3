/** The server's pages, rendered. A tab remembers only its page's URI, so it can never show an old text. */

import * as vscode from "vscode";

import { runAction } from "./menu";
import { openLink, showDiff } from "./navigation";
import { frameHtml, noticeHtml, pageHtml } from "./pageHtml";
import type { FromPage, PageState, ToPage } from "./pageMessages";
import { isPage, Page, pageRequest, reportRequest, ResultArgument } from "./protocol";
import { ServedFiles } from "./servedFiles";
import { Server } from "./server";

const VIEW_TYPE = "fornax.page";
// The page links to every diff, so a wide revert need not bury the user in tabs.
const MOST_DIFF_TABS = 3;
const GONE = "Fornax no longer has this page. Its transcript may have been removed, or grown too old.";
const NO_SERVER = "This page is shown again once the Fornax server runs.";

interface Tab {
  uri: string;
  panel: vscode.WebviewPanel;
  page?: Page | null;
}

export class Pages implements vscode.Disposable {
  private readonly tabs = new Map<string, Tab>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly files: ServedFiles,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state?: PageState) => {
          if (state && !this.tabs.has(state.uri)) {
            this.adopt(state.uri, panel);
          } else {
            panel.dispose();
          }
          return Promise.resolve();
        },
      }),
      server.onDidChange(() => {
        this.tabs.forEach((tab) => void this.update(tab));
      }),
    );
  }

  /** A result may come minutes after the click, so a page opens beside the user's work and leaves the focus there. */
  show(uri: vscode.Uri): void {
    const known = this.tabs.get(uri.toString());
    if (known) {
      known.panel.reveal(undefined, true);
      void this.update(known, true);
    } else {
      // The review is about no one file, and a narrow window has no room beside one.
      const isReview = uri.path.startsWith("/pages/review-");
      const where = isReview ? vscode.ViewColumn.Active : { viewColumn: this.column(), preserveFocus: true };
      const panel = vscode.window.createWebviewPanel(VIEW_TYPE, "Fornax", where, { enableFindWidget: true });
      this.adopt(uri.toString(), panel);
    }
  }

  /** The page, with the diffs of that result or of the latest experiment in tabs behind it. */
  async showResult(target: ResultArgument): Promise<void> {
    const report = await this.server.client?.sendRequest(reportRequest, target);
    if (!report) {
      return;
    }
    this.files.refreshAll();
    for (const { uri } of report.diffs.slice(0, MOST_DIFF_TABS)) {
      await showDiff(vscode.Uri.parse(uri), { viewColumn: this.column(), preserveFocus: true });
    }
    if (!target.result || report.diffs.length === 0) {
      this.show(vscode.Uri.parse(report.uri));
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A column that does not exist yet is not asked for by number: it would become the active one. */
  private column(): vscode.ViewColumn {
    const holdsPage = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputWebview && input.viewType.endsWith(VIEW_TYPE);
    const { all, activeTabGroup } = vscode.window.tabGroups;
    const unused = activeTabGroup.tabs.length === 0 ? activeTabGroup : undefined;
    const other = all.find((group) => group !== activeTabGroup);
    return (all.find(({ tabs }) => tabs.some(holdsPage)) ?? unused ?? other)?.viewColumn ?? vscode.ViewColumn.Beside;
  }

  private adopt(uri: string, panel: vscode.WebviewPanel): void {
    const tab: Tab = { uri, panel };
    const { webview } = panel;
    const source = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.extension, file)).toString();
    this.tabs.set(uri, tab);
    panel.onDidDispose(() => this.tabs.delete(uri));
    webview.onDidReceiveMessage((message: FromPage) => this.receive(tab, message));
    webview.options = { enableScripts: true, localResourceRoots: [this.extension] };
    webview.html = frameHtml(source("media/page.css"), source("dist/pageScript.js"), webview.cspSource);
  }

  private async receive(tab: Tab, message: FromPage): Promise<void> {
    if ("ready" in message) {
      await this.update(tab);
    } else if ("action" in message) {
      await runAction(tab.page?.actions[message.action]);
    } else if (isPage(vscode.Uri.parse(message.link))) {
      this.show(vscode.Uri.parse(message.link));
    } else {
      await openLink(message.link);
    }
  }

  private async update(tab: Tab, toTop = false): Promise<void> {
    try {
      if (tab.panel.visible) {
        const client = await this.server.started();
        const page = (tab.page = await client?.sendRequest(pageRequest, { uri: tab.uri }));
        const html = page ? pageHtml(page) : noticeHtml(client ? GONE : NO_SERVER);
        tab.panel.title = page?.title ?? tab.panel.title;
        await tab.panel.webview.postMessage({ uri: tab.uri, html, toTop } satisfies ToPage);
      }
    } catch (error) {
      this.server.log.warn(`A page was not updated: ${String(error)}`);
    }
  }
}
