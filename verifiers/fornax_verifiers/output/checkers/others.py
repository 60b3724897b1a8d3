"""The compilers and checkers of C, C++, Java, .NET, Swift, Elixir, Ruby, PHP and the shell."""

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.output.checkers.checker import Checker, place
from fornax_verifiers.output.results import N

_C_FILES = ("c", "h", "cc", "cpp", "cxx", "hpp", "m", "mm")
_SEVERITY = r"(?:(?:fatal )?error|(?P<warning>warning))"
_MSBUILD = rf"^ *+(?P<path>\S[^(\n]{{0,400}}+)\((?P<line>{N})[,\d]*+\): {_SEVERITY} "
_MSBUILD_MESSAGE = r": (?P<message>.+?)(?: \[[^\[\]\n]{1,400}+\])?$"
_DOTNET_FORMAT = r"(?:WHITESPACE|FINALNEWLINE|ENDOFLINE|IMPORTS|CHARSET)"

_CHECKERS = (
    Checker(
        "cc",
        Purpose.BUILD,
        (*(f"….{kind}:… {word}:" for kind in _C_FILES for word in ("error", "warning")), "undefined reference"),
        findings=(
            place(*_C_FILES) + _SEVERITY + r": (?P<message>.+?)(?: \[(?P<rule>-W\S{1,80})\])?$",
            r"^.{0,400}?: (?P<message>undefined reference to .*)",
        ),
    ),
    Checker(
        "cmake",
        Purpose.BUILD,
        ("Built target", "CMake Error", "ninja:"),
        findings=(rf"^(?P<message>CMake Error) at (?P<path>[^\n:]++):(?P<line>{N})",),
        closings=(
            r"^\[100%\] Built target .*+(?!\n\[100%\]|\n\S*+ ?(?:\*\*\*|error|In ))$",
            r"^ninja: (?:no work to do|(?P<failed>build stopped: subcommand failed))\.$",
            r"^(?P<failed>-- Configuring incomplete, errors occurred!)$",
        ),
    ),
    Checker(
        "javac",
        Purpose.BUILD,
        ("….java:… error:", "….java:… warning:"),
        findings=(place("java") + _SEVERITY + r": (?P<message>.+)",),
        shared_closing=rf"^(?P<errors>{N}) errors?$",
        unless=r"^BUILD FAILED|^✘ \[ERROR\]",
    ),
    Checker(
        "dotnet build",
        Purpose.BUILD,
        ("Build succeeded.", "Build succeeded", "Build FAILED.", "Build failed with", "Error(s)", "…): error …"),
        findings=(_MSBUILD + r"(?P<rule>(?!TS|IDE)[A-Za-z]{2,8}\d++)" + _MSBUILD_MESSAGE,),
        closings=(
            # The verdict stands above the recap of errors, and the counts below it.
            rf"^ *+(?:(?P<warnings>{N}) Warning\(s\)\n *+)?(?P<errors>{N}) Error\(s\)$",
            r"^Build (?:succeeded|(?P<failed>FAILED))\.$(?!(?:\n.*+){0,400}?\n *+\d++ Error\(s\))",
            rf"^Build succeeded(?: with (?P<warnings>{N}) warning\(s\))? in [\d.,]++s$",
        ),
        # The terminal logger counts failing tests as errors too.
        shared_closing=rf"^Build failed with (?P<errors>{N}) error\(s\)(?: and "
        rf"(?P<warnings>{N}) warning\(s\))? in [\d.,]++s$",
        rivals=("dotnet format",),
        unless=r"^Test summary: ",
        runner="dotnet test",
    ),
    Checker(
        "dotnet format",
        Purpose.FORMAT,
        ("error WHITESPACE:", "error FINALNEWLINE:", "error ENDOFLINE:", "error IMPORTS:", "error CHARSET:"),
        findings=(_MSBUILD + rf"(?P<rule>{_DOTNET_FORMAT}|IDE\d++)" + _MSBUILD_MESSAGE,),
    ),
    Checker(
        "swift build",
        Purpose.BUILD,
        ("Build complete!", "….swift:… error:"),
        findings=(rf"^(?P<path>[^\n:]++(?<=\.swift)):(?P<line>{N}):\d++: {_SEVERITY}: (?P<message>.+)",),
        closings=(r"^(?:\[\d++/\d++\] )?Build complete!.*",),
        rivals=("swiftlint",),
        unless=r"^Done linting!| Violation: ",
        runner="swift test",
    ),
    Checker(
        "swiftlint",
        Purpose.LINT,
        ("Done linting!", "Violation:"),
        findings=(place("swift") + _SEVERITY + r": (?=.*Violation: )(?P<message>.+) \((?P<rule>\w++)\)$",),
        closings=(rf"^Done linting! Found \d++ violations?, (?P<errors>{N}) serious.*",),
    ),
    Checker(
        "mix compile",
        Purpose.BUILD,
        ("Generated … app…", "== Compilation error", "** (CompileError)", "Compilation failed due to"),
        findings=(
            rf"^ *+{_SEVERITY}: (?P<message>.++)(?:\n *+\d*+ *+│.*+){{0,8}}+\n *+"
            rf"(?:└─ )?(?P<path>[^\s:]+?\.exs?):(?P<line>{N})",
            rf"^\*\* \(\w++\) (?P<path>[^\s:]+?\.exs?):(?P<line>{N}):(?:\d++:)? (?P<message>.*)",
        ),
        runner="mix test",
        closings=(
            r"^Generated [a-z_\d]++ app$(?!\n(?:==> |Compilation failed))",
            r"^(?P<failed>== Compilation error in file \S++ ==\n.*|Compilation failed due to warnings.*)",
        ),
    ),
    Checker(
        "mix format",
        Purpose.FORMAT,
        ("mix format failed",),
        closings=(r"^(?P<failed>\*\* \(Mix\) mix format failed.*)",),
    ),
    Checker(
        "mix credo",
        Purpose.LINT,
        ("mods/funs, found", "┃ […"),
        findings=(
            rf"^┃ \[(?P<rule>[A-Z])\] . (?P<message>.++)(?:\n┃ {{7}}.*+){{0,4}}?\n┃ ++"
            rf"(?P<path>[^\s:]+?\.exs?):(?P<line>{N})",
        ),
        closings=(r"^\d++ mods/funs, found (?:no issues|(?P<failed>\d.*))\.$",),
        noun="issue",
    ),
    Checker(
        "mix dialyzer",
        Purpose.TYPES,
        ("done (passed successfully)", "done (warnings were emitted)"),
        findings=(rf"^(?P<path>[^\s:]+?\.exs?):(?P<line>{N})(?::\d++)?:(?P<rule>[a-z_]++)\n(?P<message>.*)",),
        closings=(r"^done \((?:passed successfully|(?P<failed>warnings were emitted))\)$",),
    ),
    Checker(
        "rubocop",
        Purpose.LINT,
        ("inspected,",),
        findings=(
            rf"^(?P<path>[^\s:]++):(?P<line>{N}):\d++: [CRWEF]: (?:\[Correctable\] )?"
            rf"(?P<rule>[A-Z][\w/]++): (?P<message>.+)",
        ),
        closings=(
            rf"^\d++ files? inspected, (?:no offenses detected|(?P<found>{N}) offenses? detected, "
            rf"(?P=found) offenses? corrected$"
            rf"|(?P<errors>{N}) offenses? detected)",
        ),
        noun="offense",
    ),
    Checker(
        "phpstan",
        Purpose.TYPES,
        ("[OK] No errors", "[ERROR] Found"),
        file_heading=r"^ ++Line ++(\S+?\.php)\b.*",
        findings=(rf"^  :?(?P<line>{N}) {{2,}}+(?P<message>\S++(?: \S++)*+)",),
        closings=(rf"^ *+(?:\[OK\] No errors|\[ERROR\] Found (?P<errors>{N}) errors?) *+$",),
    ),
    Checker(
        "shellcheck",
        Purpose.LINT,
        ("In … line … SC…", "note: … [SC…", "warning: … [SC…", "error: … [SC…"),
        findings=(
            rf"^In (?P<path>.+) line (?P<line>{N}):\n.*+\n[ \t]*+\^-*+\^? "
            rf"(?P<rule>SC\d++)(?: \(\w++\))?: (?P<message>.+)",
            rf"^(?P<path>[^\n:]++):(?P<line>{N}):\d++: \w++: (?P<message>.+) \[(?P<rule>SC\d++)\]$",
        ),
        noun="issue",
    ),
    Checker(
        "markdownlint-cli2",
        Purpose.LINT,
        ("Linting: … Summary:",),
        findings=(rf"^(?P<path>[^\s:]++):(?P<line>{N})(?::\d++)? (?:error )?(?P<rule>MD\d++)\S* (?P<message>.+)",),
        closings=(rf"^Summary: (?P<errors>{N}) (?:error\(s\)|issues? in \d++ files?)$",),
    ),
    Checker(
        "bandit",
        Purpose.LINT,
        ("No issues identified.", ">> Issue:"),
        findings=(r"^>> Issue: \[(?P<rule>B\d++)[^\]\n]*+\] (?P<message>.+)",),
        closings=(r"^\s?No issues identified\.$",),
        shared_closing=r"^\sTotal issues \(by confidence\):(?:\n\s++\w++: 0)*+\n\s++(?P<failed>\w++: [1-9])",
        unless=r"No issues identified",
        noun="issue",
    ),
    Checker(
        "vale",
        Purpose.LINT,
        ("suggestions in", "suggestion in"),
        closings=(rf"^[✔✖] (?P<errors>{N}) errors?, (?P<warnings>{N}) warnings? and \d++ suggestions? in (?!0 ).*",),
    ),
    Checker(
        "oxfmt",
        Purpose.FORMAT,
        ("use the correct format.", "Format issues found"),
        closings=(r"^(?:All matched files use the correct format\.|(?P<failed>Format issues found in .*))$",),
    ),
)

READERS = tuple(checker.reader() for checker in _CHECKERS)
