/** Between the extension and the script in a page, which can export nothing: a webview has no modules. */

export type FromPage = { ready: true } | { link: string } | { action: number };
export interface ToPage {
  uri: string;
  html: string;
  toTop: boolean;
}
export interface PageState {
  uri: string;
  scroll: number;
}
