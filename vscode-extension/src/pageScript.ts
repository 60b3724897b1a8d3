/** Runs inside a page's webview. It holds no text of its own, and asks for the present one whenever it is shown. */

/// <reference lib="dom" />

import type { FromPage, PageState, ToPage } from "./pageMessages";

declare function acquireVsCodeApi(): {
  getState(): PageState | undefined;
  setState(state: PageState): void;
  postMessage(message: FromPage): void;
};

const host = acquireVsCodeApi();
const main = document.querySelector("main");
let state = host.getState();
let shown = "";

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  // Redrawing drops the selection and a click in flight.
  if (main && data.html !== shown) {
    main.innerHTML = shown = data.html;
  }
  state = { uri: data.uri, scroll: data.toTop ? 0 : (state?.scroll ?? 0) };
  host.setState(state);
  window.scrollTo(0, state.scroll);
});

window.addEventListener("scroll", () => {
  if (state) {
    host.setState((state = { ...state, scroll: window.scrollY }));
  }
});

main?.addEventListener("click", (event) => {
  const target = (event.target as Element).closest<HTMLElement>("a, button");
  if (target) {
    event.preventDefault();
    event.stopPropagation(); // Or VS Code would follow the link too.
    const link = target.getAttribute("href");
    host.postMessage(link ? { link } : { action: Number(target.dataset.action) });
  }
});

host.postMessage({ ready: true });
