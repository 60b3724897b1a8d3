"""The type checkers, linters, formatters and bundlers of JavaScript and TypeScript."""

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.output.checkers.checker import Checker
from fornax_verifiers.output.results import N

_FILE = r"(?P<path>[^\s:][^\n:]{0,400}+)"
_SEVERITY = r"(?:error|(?P<warning>warning))"

_CHECKERS = (
    Checker(
        "tsc",
        Purpose.TYPES,
        ("error TS…", "Watching for file changes.", "Found … in …"),
        findings=(
            rf"^(?:(?P<path>\S.{{0,400}}?)[(:](?P<line>{N})[,:]\d++(?:\):| -) )?error "
            rf"(?P<rule>TS\d++): (?P<message>.*)",
        ),
        closings=(
            rf"^Found (?P<errors>{N}) errors? in (?:the same file.*|\d++ files\.|\S+:\d++)$",
            rf"^[^\nF]{{0,20}}Found (?P<errors>{N}) errors?\. Watching for file changes\.$",
        ),
    ),
    Checker(
        "svelte-check",
        Purpose.TYPES,
        ("svelte-check found",),
        closings=(rf"^svelte-check found (?P<errors>{N}) errors? and (?P<warnings>{N}) warning.*",),
    ),
    Checker(
        "eslint",
        Purpose.LINT,
        ("✖ … problem…", "  error  ", "  warning  ", "No ESLint warnings", "Oops! Something"),
        file_heading=r"^((?:/|[A-Z]:\\|\./).*\.\w{1,6})$",
        findings=(rf"^ *+(?P<line>{N}):\d++ ++{_SEVERITY}  ++(?P<message>\S++(?: \S++)*+)(?:  ++(?P<rule>\S++))?",),
        closings=(
            rf"^[✖✘] \d++ problems? \((?P<errors>{N}) errors?, (?P<warnings>{N}) warnings?\)"
            r"(?P<failed>(?:\n.*+){0,3}?\nESLint found too many warnings)?",
            r"^(?P<failed>Oops! Something went wrong! :\()$",
            r"^✔ No ESLint warnings or errors",
        ),
    ),
    Checker(
        "biome",
        Purpose.LINT,
        ("Checked … file…", "× … ━━━…"),
        findings=(
            rf"^(?P<path>[^\s:]++)(?::(?P<line>{N}):\d++)? (?P<rule>(?:lint|assist)/\S++|format|parse|organizeImports) "
            r"[^━\n]*+━++\n\n *+(?:[×✖]|(?P<warning>[!⚠iℹ])) (?P<message>.*)",
        ),
        closings=(
            r"^Checked \d++ files? in \S++ (?:No fixes (?:applied|needed)|Fixed \d++ files?)\."
            rf"(?:\nFound (?:(?P<errors>{N}) errors?|(?P<warnings>{N}) warnings?|\d++ infos?)\.){{0,3}}"
            r"(?P<failed>\n\w++ ━++\n\n *+[×✖] )?",
        ),
    ),
    Checker(
        "oxlint",
        Purpose.LINT,
        ("warnings and", "warning and"),
        findings=(
            r"^ *+(?:[x×]|(?P<warning>[!⚠])) (?P<rule>[\w-]++\([\w/-]++\)): (?P<message>.++)\n *+(?:,-|╭─)\["
            rf"{_FILE}:(?P<line>{N})",
            rf"^{_FILE}:(?P<line>{N}):\d++: {_SEVERITY} (?P<rule>[\w-]++\([\w/-]++\)): (?P<message>.*)",
        ),
        closings=(
            rf"^Found (?P<warnings>{N}) warnings? and (?P<errors>{N}) errors?\."
            rf"(?P<failed>\n++Exceeded maximum number)?",
        ),
    ),
    Checker(
        "prettier",
        Purpose.FORMAT,
        ("Prettier code style!", "Code style issues", "Checking formatting...", "checking code style"),
        findings=(r"^\[warn\] (?P<path>\S++)$", r"^\[error\] (?P<path>[^\s:]++): (?P<message>.*)"),
        closings=(
            r"^\[warn\] Code style issues (?:(?P<failed>found)|fixed) in .*",
            r"^(?P<failed>Error occurred when checking code style).*",
            r"^All matched files use (?:Prettier code style!|the correct format\.)$",
        ),
        noun="unformatted file",
    ),
    Checker(
        "vite build",
        Purpose.BUILD,
        ("✓ built in", "error during build:"),
        closings=(r"^✓ built in [\d.]++m?s.*", r"^(?P<failed>error during build):$"),
    ),
    Checker(
        "next build",
        Purpose.BUILD,
        (
            "Failed to compile.",
            "Type error:",
            "Build error occurred",
            "(Static)",
            "(Dynamic)",
            "Build failed because of",
        ),
        findings=(rf"^(?:\./)?{_FILE}:(?P<line>{N}):\d++\n(?P<message>Type error: .*)",),
        # "Compiled successfully" comes before the types are checked, so only the legend of routes shows success.
        closings=(
            r"^(?P<failed>> Build error occurred|> Build failed because of .*|Failed to compile\."
            r"(?:\n\n.*+\nType error: .*)?)$",
            r"^(?:[○●ƒλ◐] ++\((?:Static|SSG|Dynamic|Server|Partial Prerender)\) .*+\n?)++",
        ),
    ),
    Checker(
        "esbuild",
        Purpose.BUILD,
        ("✘ [ERROR]", "⚡ Done in"),
        findings=(rf"^✘ \[ERROR\] (?P<message>.++)\n\n ++{_FILE}:(?P<line>{N}):\d++:$",),
        closings=(r"^⚡ Done in \d++m?s$",),
        shared_closing=rf"^(?:\d++ warnings? and )?(?P<errors>{N}) errors?$",
    ),
    Checker(
        "webpack",
        Purpose.BUILD,
        ("compiled successfully", "compiled with"),
        findings=(rf"^ERROR(?:\[\w++\])? in (?:\./)?(?P<path>[^\s:]++)(?: (?P<line>{N}):\S++)?\n(?P<message>.*)",),
        closings=(
            rf"^(?:\S++ \()?webpack [\d.]++\)? compiled (?:successfully|with (?:(?P<errors>{N}) errors?)?(?: and )?"
            rf"(?:(?P<warnings>{N}) warnings?)?).*",
        ),
    ),
)

READERS = tuple(checker.reader() for checker in _CHECKERS)
