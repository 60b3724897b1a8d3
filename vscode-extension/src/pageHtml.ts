/** A page as HTML. The server has escaped what a transcript says; this renderer also knows no HTML and no image. */

import MarkdownIt from "markdown-it";

import { Page } from "./protocol";

const markdown = new MarkdownIt({ html: false, breaks: true, highlight }).disable(["image", "autolink", "reference"]);
markdown.validateLink = (link) => /^(file|fornax):/.test(link);
const escapeHtml = (text: string) => markdown.utils.escapeHtml(text);

const MARKS: Record<string, string> = { "✕": "wrong", "!": "doubted", "✓": "right" };

export function frameHtml(style: string, script: string, source: string): string {
  const policy = `default-src 'none'; style-src ${source}; script-src ${source}`;
  return `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}"><link rel="stylesheet" href="${style}"></head>
    <body><main></main><script src="${script}"></script></body></html>`;
}

export function pageHtml({ actions, markdown: text }: Page): string {
  const buttons = actions.map(
    ({ title }, index) => `<button data-action="${index}">${escapeHtml(title.replaceAll("`", ""))}</button>`,
  );
  const marked = (_: string, tag: string, mark: string) =>
    `<${tag} class="marked"><span class="${MARKS[mark] ?? "quiet"}">${mark}</span> `;
  const html = markdown.render(text).replace(/<(h1|li|td|strong)>([✕!✓↻?]) /g, marked);
  return html.replace("</h1>", () => `</h1><nav>${buttons.join("")}</nav>`);
}

export function noticeHtml(notice: string): string {
  return `<p>${escapeHtml(notice)}</p>`;
}

function highlight(code: string, language: string): string {
  const coloured = (line: string) => {
    const kind = /^\+(?!\+\+ )/.test(line) ? "added" : /^-(?!-- )/.test(line) ? "removed" : "";
    return kind ? `<span class="${kind}">${escapeHtml(line)}</span>` : escapeHtml(line);
  };
  return language === "diff" ? code.split("\n").map(coloured).join("\n") : "";
}
