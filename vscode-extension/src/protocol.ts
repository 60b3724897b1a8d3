/** Fornax's own messages, as docs/protocol.md defines them. Only the keys that this client reads are listed. */

import type { Uri } from "vscode";
import { Command, NotificationType, Range, RequestType } from "vscode-languageclient/node";

export const SCHEME = "fornax";
export const isView = (uri: Uri): boolean => uri.scheme === SCHEME && uri.path.startsWith("/views/");
export const isPage = (uri: Uri): boolean => uri.scheme === SCHEME && uri.path.startsWith("/pages/");

export type Code = "CONTRADICTED" | "REVIEW" | "UNVERIFIED" | "UNAVAILABLE" | "VERIFIED" | "STALE";

export interface FindingArgument {
  finding: string;
}

export interface Status {
  text: string;
  counts: Partial<Record<Code, number>>;
  worst: { id: string; code: Code; text: string; message: string } | null;
}

export interface Worktree {
  path: string;
  conversations: Conversation[];
}

export interface Conversation {
  transcript: string;
  agent: string;
  title: string;
  time: number;
  working: boolean;
  turns: Turn[];
}

export interface Turn {
  number: number;
  prompt: string;
  receipt: string;
  findings: Finding[];
}

export interface Finding {
  id: string;
  text: string;
  code: Code;
  standing: boolean;
  dismissed: boolean;
  message: string;
  evidence: { summary: string }[];
  actions: Command[];
  results: { headline: string; stale: boolean }[];
}

export interface Mark {
  id: string;
  range: Range;
  code: Code;
}

export interface Report {
  uri: string;
  diffs: { path: string; baseline: string | null; intervention: string | null }[];
}

export const statusChanged = new NotificationType<Status>("fornax/status");
export const claimsRequest = new RequestType<object, { worktrees: Worktree[] }, void>("fornax/claims");
export const marksRequest = new RequestType<{ uri: string }, Mark[], void>("fornax/marks");
export const replyRequest = new RequestType<FindingArgument, { text: string }, void>("fornax/reply");
export const reportRequest = new RequestType<FindingArgument, Report, void>("fornax/report");
