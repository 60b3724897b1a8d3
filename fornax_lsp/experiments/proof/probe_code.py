"""The code of a probe in each language. It appends a line to a log: its number, the runner, the test's file and name.

Each line is written once. A probe that is called very often stops looking for the test, and logs one that is unknown.
As a trap, it throws instead.
"""

from __future__ import annotations

import json
from string import Template
from typing import NamedTuple

from fornax_lsp.experiments.proof.grammars import Language

MOST_CALLS = 100_000

_PYTHON = Template(r"""
import os, sys
from os import close, open, write
seen, calls = set(), {}
def test():
    if current := os.environ.get("PYTEST_CURRENT_TEST"):
        file, _, name = current.rpartition(" (")[0].partition("::")
        return "pytest", file, name.partition("[")[0]
    case, frame = getattr(sys.modules.get("unittest"), "TestCase", None), sys._getframe()
    while case and frame:
        if frame.f_code.co_name == "run" and issubclass(type(it := frame.f_locals.get("self")), case):
            return "unittest", getattr(sys.modules.get(type(it).__module__), "__file__", ""), it.id()
        frame = frame.f_back
    return "pytest" if "pytest" in sys.modules else "unittest" if case else "", "", ""
def reached(number):
    if $trap:
        raise AssertionError("fornax trap")
    count = calls[number] = calls.get(number, 0) + 1
    if count <= $most and (row := (str(number), *(test() if count < $most else ("", "", "")))) not in seen:
        seen.add(row)
        log = open($log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        write(log, ("\t".join(row) + "\n").encode(errors="replace"))
        close(log)
""")
_SCRIPT = Template(r"""
if ($trap) return () => { throw new Error("fornax trap"); };
const fs = process.getBuiltinModule ? process.getBuiltinModule("fs") : process.mainModule.require("fs");
const append = fs.appendFileSync, seen = new Set(), calls = [], all = globalThis;
const test = () =>
  all.__vitest_worker__ ? ["vitest", all.__vitest_worker__.filepath]
  : all.expect && all.expect.getState ? ["jest", all.expect.getState().testPath]
  : process.env.NODE_TEST_CONTEXT ? ["node", process.argv[1]]
  : [all.describe ? "mocha" : "", ""];
return (number) => {
  if ((calls[number] = (calls[number] || 0) + 1) > $most) return;
  const row = [number, ...(calls[number] < $most ? test() : ["", ""]), "\n"].join("\t");
  if (!seen.has(row)) seen.add(row), append($log, row);
};
""")
# It is valid as JavaScript and as strict TypeScript, and is hoisted, so that it works within a circle of imports.
_SCRIPT_HOLDER = Template("""
function fornaxReached$file(number = 0) {
  const all = Object(globalThis);
  (all.fornaxProbe = all.fornaxProbe || Function($code)())(number);
}
""")
_GO_IMPORTS = (
    '; import (fornaxfmt "fmt"; fornaxos "os"; fornaxruntime "runtime"; fornaxstrings "strings"; fornaxsync "sync"; '
    'fornaxatomic "sync/atomic")'
)
_GO = Template(r"""
var fornaxSeen$file fornaxsync.Map
var fornaxCalls$file [$size]int64
func fornaxReached$file(number int) {
	if $trap { panic("fornax trap") }
	count, file, name := fornaxatomic.AddInt64(&fornaxCalls$file[number], 1), "", ""
	if count > $most { return }
	callers := make([]uintptr, 256)
	frames := fornaxruntime.CallersFrames(callers[:fornaxruntime.Callers(2, callers)])
	for more := count < $most; more; {
		var frame fornaxruntime.Frame
		frame, more = frames.Next()
		if fornaxstrings.HasSuffix(frame.File, "_test.go") { file, name = frame.File, frame.Function }
	}
	row := fornaxfmt.Sprintf("%d\tgo\t%s\t%s\n", number, file, name)
	if _, seen := fornaxSeen$file.LoadOrStore(row, true); seen { return }
	if log, err := fornaxos.OpenFile($log, fornaxos.O_WRONLY|fornaxos.O_APPEND|fornaxos.O_CREATE, 0600); err == nil {
		log.WriteString(row)
		log.Close()
	}
}
""")
# Each test has a thread that bears its name. The whole stands at every probe, since no path to a helper is known.
_RUST = Template(r"""#[allow(warnings)] { extern crate std as fornax;
if $trap { fornax::panic!("fornax trap"); }
static CALLS: fornax::sync::atomic::AtomicUsize = fornax::sync::atomic::AtomicUsize::new(0);
fornax::thread_local!(static SEEN: fornax::cell::Cell<bool> = fornax::cell::Cell::new(false));
let fornax_count = CALLS.fetch_add(1, fornax::sync::atomic::Ordering::Relaxed);
if fornax_count == $most || (fornax_count < $most && !SEEN.try_with(|seen| seen.replace(true)).unwrap_or(true)) {
let fornax_thread = fornax::thread::current();
let fornax_name = if fornax_count < $most { fornax_thread.name().unwrap_or("") } else { "" };
let fornax_row = fornax::format!("$number\tcargo\t\t{}\n", fornax_name);
let _ = fornax::fs::OpenOptions::new().append(true).create(true).open($log)
.and_then(|mut log| fornax::io::Write::write_all(&mut log, fornax_row.as_bytes())); } }""")


class ProbeCode(NamedTuple):
    """For one file."""

    language: Language
    file: int  # Keeps its helper's name apart from those of other files.
    size: int  # All numbers are below this.
    log: str
    trap: bool

    def call(self, number: int) -> bytes:
        """An expression."""
        if self.language is Language.RUST:
            return self._filled(_RUST, number=number).encode()
        helper = '_fornax_probe["reached"]' if self.language is Language.PYTHON else f"fornaxReached{self.file}"
        return f"{helper}({number})".encode()

    def statement(self, number: int) -> bytes:
        return self.call(number) + (b"" if self.language in (Language.PYTHON, Language.GO) else b";")

    def opening(self, loaded: int | None) -> bytes:
        """What must stand at the top of the file, with the probe that tells of its loading."""
        tell = [] if loaded is None or self.language is Language.RUST else [self.statement(loaded)]
        if self.language is Language.PYTHON:
            # It has a module's name, which a hook on imports may ask for.
            setup = f"_fornax_probe = {{'__name__': 'fornax_probe'}}; exec({self._filled(_PYTHON)!a}, _fornax_probe)"
            return b"; ".join([setup.encode(), *tell])
        return _GO_IMPORTS.encode() if self.language is Language.GO else b"".join(tell)

    def closing(self, loaded: int | None) -> bytes:
        """What must stand at its end."""
        if self.language is Language.GO:
            return self._filled(_GO).encode() + (b"" if loaded is None else b"func init() { %b }\n" % self.call(loaded))
        if self.language is Language.SCRIPT:
            return self._filled(_SCRIPT_HOLDER, code=json.dumps(self._filled(_SCRIPT))).encode()
        return b""

    def _filled(self, template: Template, **more: object) -> str:
        trap = str(self.trap) if self.language is Language.PYTHON else json.dumps(self.trap)
        log = json.dumps(self.log, ensure_ascii=False)
        return template.substitute(more, file=self.file, size=self.size, log=log, trap=trap, most=MOST_CALLS)
