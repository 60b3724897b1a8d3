/** Beside each change in a source file, what a proof found. The server gives the hover and the diagnostic. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Server } from "./server";

// None is red, which is kept for what is wrong.
const COLOURS = { tested: "#3f9c52", exercised: "#3b8eea", untested: "#c98a00", unknown: "#8b8b8b" };
type State = keyof typeof COLOURS;

// Each state has a shape too, for those who cannot tell the colours apart.
const SHAPES: Record<State, string> = {
  tested: "M3 8.5l3.2 3.2L13 4.5",
  exercised: "M2.5 9.5c1.5-4 3.5-4 5.5-1.5s4 2.5 5.5-1.5",
  untested: "M8 3.5a4.5 4.5 0 1 0 .01 0",
  unknown: "M5.5 5.5a2.5 2.5 0 1 1 3.6 2.2c-.8.4-1.1.9-1.1 1.8M8 12.6v.1",
};
const BAR = "M8 0v16";

interface ProofMark {
  range: lsp.Range;
  state: State;
  stale: boolean;
}

const proofRequest = new lsp.RequestType<{ uri: string }, ProofMark[], void>("fornax/proof");

export function markProofs(server: Server): vscode.Disposable {
  const looks = (Object.keys(COLOURS) as State[]).flatMap((state) =>
    [false, true].map((stale) => ({
      state,
      stale,
      first: decoration(state, stale, SHAPES[state]),
      rest: decoration(state, stale, BAR),
    })),
  );

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    const marks = (await server.client?.sendRequest(proofRequest, { uri: uri.toString() })) ?? [];
    for (const { state, stale, first, rest } of editor.document.version === version ? looks : []) {
      const ranges = marks.filter((each) => each.state === state && each.stale === stale).map(({ range }) => range);
      const long = ranges.filter(({ start, end }) => start.line < end.line);
      editor.setDecorations(
        first,
        ranges.map(({ start }) => new vscode.Range(start.line, 0, start.line, 0)),
      );
      editor.setDecorations(
        rest,
        long.map(({ start, end }) => new vscode.Range(start.line + 1, 0, end.line, 0)),
      );
    }
  }

  function markAll(): void {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === "file")) {
      mark(editor).catch((error: unknown) => {
        server.log.warn(`No marks of a proof: ${String(error)}`);
      });
    }
  }

  return vscode.Disposable.from(
    ...looks.flatMap(({ first, rest }) => [first, rest]),
    server.onDidChange(markAll),
    vscode.window.onDidChangeVisibleTextEditors(markAll),
    // The client library hears of the change after us, and the server must have the new text first.
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === "file" && setImmediate(markAll)),
  );
}

function decoration(state: State, stale: boolean, shape: string): vscode.TextEditorDecorationType {
  const stroke = `stroke="${COLOURS[state]}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"`;
  const path = `<path d="${shape}" fill="none" ${stroke} opacity="${stale ? "0.35" : "1"}"/>`;
  const name = shape === BAR ? "" : `<title>${stale ? "stale " : ""}${state}</title>`;
  const image = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">${name}${path}</svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(image).toString("base64")}`),
    gutterIconSize: shape === BAR ? "contain" : "80%",
    overviewRulerColor: state === "untested" && !stale ? COLOURS.untested : undefined,
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}
