"""What counts as a change, and what the files hold once it is taken away. Nothing is run here."""

import pytest

from fornax_lsp.experiments.proof.changes import find_changes
from fornax_lsp.experiments.proof.grammars import grammar_of
from fornax_lsp.experiments.proof.probes import Probes
from fornax_lsp.experiments.proof.syntax import Source
from fornax_lsp.experiments.reversals import Reversal
from tests.experiments.proof import shops


def between(before, after):
    def data(text):
        return text.encode() if isinstance(text, str) else text

    return find_changes([Reversal(path, data(after.get(path)), data(before.get(path))) for path in before | after])


def of_file(path, old, new):
    return between({path: old}, {path: new})


def without(changes, index=0, attempt=0):
    files = changes.files(changes.all[index].attempts[attempt].splices)
    return {path: data.decode() for path, data in files.items()}


def places(changes):
    return sorted((each.line, each.end_line, each.name) for each in changes.all)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.py",
            "def f(a):\n  return g(a,'x')\n",
            'def f(a):\n    """Doc."""\n    # Why.\n    return (g(\n a, "x",\n))\n',
        ),
        ("a.py", "import a\nx = 1, 2\n", "import b\nfrom c import d\n__all__ = ['x']\nx = (1, 2)\n"),
        ("a.py", "def f():\n    return '''a\nb'''\n", "\ufeffdef f():\r\n    return '''a\r\nb'''\r\n"),
        ("a.py", "x = 1\n", "x = 1\nif TYPE_CHECKING:\n    T = int\n@overload\ndef f(a: int): ...\n"),
        ("a.py", "def unused():\n    return 1\nx = 1\n", "x = 1\n"),
        (
            "a.py",
            "def f():\n    return 1\ndef g():\n    return 2\n",
            "def g():\n    return 2\ndef f():\n    return 1\n",
        ),
        (
            "a.js",
            "const f = x => g('a')\n",
            '// Why.\nconst q = require("q");\nconst f = (x) => g("a");\nexports.f = f;',
        ),
        ("a.ts", "function f(a) { return a }", "interface I {}\nexport function f(a: I): I {\n  return a;\n}\n"),
        ("a.tsx", "const A = () => <b>a b</b>", "const A = () => (\n  <b>\n    a b\n  </b>\n);\n"),
        (
            "a.go",
            "package a\nfunc F() { g(1); h() }\n",
            'package a\nimport "os"\n// F.\nfunc F() {\ng(\n1,\n)\nh()\n}\n',
        ),
        ("a.rs", "fn f() { g(1) }", "use a::b;\nmod c;\n/// Doc.\npub fn f() {\n g(1,)\n}\n#[test]\nfn t() { f() }"),
        ("A.java", "class A { int a = 1; }\n", "import b.C;\n/*\n Why.\n */\nclass A {\n  int a = 1;\n}\n"),
        ("a.rb", "def f\n1\nend\n", "require 'b'\n# Why.\ndef f\n  1\nend\n"),
        ("tests/test_a.py", "x = 1\n", "x = 2\n"),
        ("README.md", "a\n", "b\n"),
        ("package-lock.json", "1", "2"),
    ],
)
def test_comments_imports_layout_and_tests_are_no_changes(path, old, new):
    assert of_file(path, old, new).all == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = (a)\n", "x = (a,)\n"),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
        ("a.py", "x = 'a\\nb'\n", "x = 'a\\nc'\n"),
        ("a.py", "x = '{a}'\n", "x = f'{a}'\n"),
        ("a.py", "x = ','\n", "x = ';'\n"),
        ("a.py", "x = f'{a:.2f}'\n", "x = f'{a:.3f}'\n"),
        ("a.js", "x(`a ${b}`)", "x(`a  ${b}`)"),
        ("a.js", "x(/a b/)", "x(/a  b/)"),
        ("a.js", "x('\"')", 'x("\'")'),
        ("a.go", "package a\nvar x = `a b`\n", "package a\nvar x = `a  b`\n"),
        ("a.rs", "fn f() { vec![1, 2] }", "fn f() { vec![1; 2] }"),
        ("a.rs", 'fn f() { g("a b") }', 'fn f() { g("a  b") }'),
        ("A.java", 'String a = "x//y";\n', 'String a = "x//z";\n'),
        ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
        ("a.py", "def f(:\n  1\n", "def f(:\n  2\n"),
    ],
)
def test_what_only_looks_like_layout_is_a_change(path, old, new):
    assert without(of_file(path, old, new)) == {path: old}


def test_a_statement_that_leaves_its_block_is_a_change():
    assert of_file("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n").all


def test_hunks_in_one_function_are_undone_apart():
    changes = of_file("a.py", "def f():\n    a(1)\n    b()\n    c(1)\n", "def f():\n    a(2)\n    b()\n    c(2)\n")

    assert places(changes) == [(2, 2, "f"), (4, 4, "f")]
    assert without(changes, 1) == {"a.py": "def f():\n    a(2)\n    b()\n    c(1)\n"}


def test_a_heading_and_the_line_below_it_are_one_change():
    old = "function f(\n  a,\n): number {\n  return a;\n}\n"

    assert places(of_file("a.ts", old, old.replace(" a", " b"))) == [(2, 4, "f")]


def test_a_removed_statement_comes_back_at_its_place():
    old = "def f(a):\n    if a:\n        check(a)\n        go(a)\n"

    assert without(of_file("a.py", old, old.replace("        check(a)\n", ""))) == {"a.py": old}


def test_each_new_function_is_a_change_and_the_rest_of_a_new_file_is_none():
    new = "import os\nLIMIT = 3\nclass A:\n    size = 1\n    def f(self):\n        return LIMIT\ndef g():\n    pass\n"
    changes = between({}, {"a.py": new})

    assert places(changes) == [(5, 6, "A.f")]
    assert without(changes)["a.py"] == new.replace("return", "return\n        return")


def test_a_new_method_of_an_object_and_a_new_handler_are_functions():
    old = "module.exports = {\n  a() { return 1 },\n};\n"
    new = old.replace("};", "  b: function () { return 2 },\n};") + "app.get('/', (req) => {\n  send(req);\n});\n"

    assert [(each.line, each.is_function) for each in of_file("a.js", old, new).all] == [(3, True), (5, True)]


def test_old_code_gets_back_the_import_and_the_helper_that_it_used():
    before = {
        "a.py": "from b import keep, old\ndef f():\n    return old()\n",
        "b.py": "import math\ndef old():\n    return math.pi\n",
    }
    changes = between(before, {"a.py": "from b import keep\ndef f():\n    return 3\n", "b.py": "keep = 1\n"})

    files = without(changes)

    assert files["a.py"] == "from b import keep\nfrom b import old\ndef f():\n    return old()\n"
    assert files["b.py"] == before["b.py"] + "keep = 1\n"


def test_an_import_comes_back_into_the_function_that_had_it():
    other = "def g():\n    from b import near\n    return near(2)\n"
    old = "def f():\n    from b import near\n    return near(1)\n" + other

    assert without(of_file("a.py", old, "def f():\n    return 1\n" + other)) == {"a.py": old}


def test_old_code_gets_back_a_deleted_file():
    before = {"a.js": 'import { x, y as z } from "./b.js";\nf(z);\n', "b.js": "export const y = 1;\n"}

    files = without(between(before, {"a.js": "f(1);\n"}))

    assert files == {"a.js": 'import { y as z } from "./b.js";\nf(z);\n', "b.js": before["b.js"]}


def test_a_new_variable_is_undone_with_its_uses_and_a_use_without_it():
    old = "def f(a):\n    log(a)\n    return a\n"
    changes = of_file("a.py", old, "def f(a):\n    off = 1\n    log(a)\n    return a - off\n")

    assert [sorted(each.attempts[0].members) for each in changes.all] == [[0, 1], [1]]


def test_a_signature_can_be_undone_with_its_callers():
    before = {"a.py": "def f(a):\n    return a\n", "b.py": "def g():\n    return f(1)\n"}
    changes = between(before, {"a.py": "def f(a, b):\n    return a\n", "b.py": "def g():\n    return f(1, 2)\n"})

    assert list(without(changes, 1)) == ["b.py"]
    assert without(changes, 1, attempt=1) == before


def test_bytes_that_are_no_utf8_and_crlf_are_kept():
    old = b"# caf\xe9\r\ndef f():\r\n    return 1\r\n"
    changes = of_file("a.py", old, old.replace(b"1", b"2"))

    assert changes.files(changes.all[0].attempts[0].splices) == {"a.py": old}


@pytest.mark.parametrize("shop", [shops.PYTHON, shops.script("js", "a"), shops.script("ts", "a"), shops.GO, shops.RUST])
def test_probes_traps_and_attempts_leave_valid_syntax(shop):
    changes = between(shop.before, shop.before | shop.after)
    probes = Probes(changes, [], "/a log's\\path")
    attempts = [changes.files(attempt.splices) for each in changes.all for attempt in each.attempts]

    assert len(attempts) >= 7
    for files in (probes.files(), changes.files(probes.traps(changes.all)), *attempts):
        assert not any(Source(path, data, grammar_of(path)).unreadable for path, data in files.items())
