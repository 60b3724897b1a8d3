/** Fornax's own messages, as docs/protocol.md defines them. Only the keys that this client reads are listed. */

import type { Uri } from "vscode";
import { Command, Location, NotificationType, Range, RequestType } from "vscode-languageclient/node";

export const SCHEME = "fornax";
export const isView = (uri: Uri): boolean => uri.scheme === SCHEME && uri.path.startsWith("/views/");
export const isPage = (uri: Uri): boolean => uri.scheme === SCHEME && uri.path.startsWith("/pages/");
export const isDiff = (uri: Uri): boolean => uri.scheme === SCHEME && uri.path.startsWith("/diffs/");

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
  results: { id: string; headline: string; stale: boolean }[];
  attention: boolean;
}

export interface Place {
  label: string;
  role: "edit" | "failure";
  note: string;
  location: Location | null;
}

export interface MenuGroup {
  about: string;
  state: string;
  actions: Command[];
}

export interface Page {
  uri: string;
  title: string;
  markdown: string;
  actions: Command[];
}

export interface Mark {
  id: string;
  range: Range;
  code: Code;
  standing: boolean;
  attention: boolean;
  worst: boolean;
}

export interface ResultArgument extends FindingArgument {
  result?: string;
}

export interface Report {
  uri: string;
  diffs: { uri: string }[];
}

export const statusChanged = new NotificationType<Status>("fornax/status");
export const claimsRequest = new RequestType<object, { worktrees: Worktree[] }, void>("fornax/claims");
export const marksRequest = new RequestType<{ uri: string }, Mark[], void>("fornax/marks");
export const replyRequest = new RequestType<FindingArgument, { text: string }, void>("fornax/reply");
export const reportRequest = new RequestType<ResultArgument, Report, void>("fornax/report");
export const pageRequest = new RequestType<{ uri: string }, Page | null, void>("fornax/page");
export const actionsRequest = new RequestType<object, MenuGroup[], void>("fornax/actions");
export const findingRequest = new RequestType<FindingArgument, Finding & { places: Place[] }, void>("fornax/finding");
