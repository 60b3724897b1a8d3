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
  transcripts: number;
  worst: { id: string; code: Code; attention: boolean; text: string; message: string } | null;
  review: { path: string; answer: string } | null;
  attention: number;
  unchecked: { uri: string; message: string }[];
}

export interface Review {
  path: string;
  ready: boolean;
  mark: string;
  answer: string;
  working: boolean;
  actions: Command[];
  open: Entry[];
  checks: Check[];
  changedTitle: string;
  changed: { label: string; location: Location | null }[];
  disclosed: Entry[];
  dismissed: Entry[];
}

export interface Entry {
  id: string;
  reason: string;
  noun: string;
  mark: string;
  label: string;
  message: string;
  step: string;
  location: Location | null;
  finding: Finding | null;
  actions: Command[];
  parts: Entry[];
}

export interface Check {
  label: string;
  mark: string;
  facts: string[];
  failures: Omit<Place, "role">[];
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
  attention: Partial<Record<Code, number>>;
  turns: Turn[];
  earlier: Finding[];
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
  label: string;
  agent: string;
  places: Place[];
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
export const reviewRequest = new RequestType<object, { worktrees: Review[] }, void>("fornax/review");
export const rescan = new NotificationType<object>("fornax/rescan");
