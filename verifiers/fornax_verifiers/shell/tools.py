"""The test runners and checkers that we know by name. A new tool is one entry."""

from typing import NamedTuple

from fornax_verifiers.model.report import Purpose

TESTS, BUILD, LINT, TYPES, FORMAT, CI = Purpose


class Tool(NamedTuple):
    purposes: tuple[Purpose, ...]  # The first is what it is for; a pass shows the others too.
    language: str = ""
    valued: str = ""  # Options that take a value which does not narrow the run.
    filters: str = ""  # Options whose value selects tests.
    silent: bool = False  # It prints no complaint when all is well, and a recognisable one otherwise.
    checks_with: str = ""  # It rewrites files unless it is given one of these.
    in_parts: bool = False  # It prints a summary for each part and no total.


PYTEST = Tool(
    (TESTS,),
    "python",
    "-n -p -c -o -W -r --tb --maxfail --timeout --cov --cov-report --cov-fail-under --rootdir --durations --junitxml"
    " --color --dist --log-level --basetemp",
    "-k -m",
)
JS_VALUED = "--reporter --config -c --maxWorkers --timeout --testTimeout --require -r --workers --pool --root --retries"
JS_TESTS = Tool(
    (TESTS,), "js", JS_VALUED, "-t --testNamePattern --testPathPattern --testPathPatterns -g --grep --project"
)
CARGO_VALUED = (
    "--features -F --target --manifest-path -j --jobs --profile --test-threads --color --message-format -D -W -A"
)
CARGO_FILTERS = "--test --bin --example -E"
GO_VALUED = "-count -timeout -tags -p -parallel -coverprofile -covermode -o -ldflags --format"
DOTNET_VALUED = "-c --configuration -v --verbosity --logger -l -f --framework -r --collect"

# These only parse a file, which is neither a build nor a lint run.
SYNTAX_CHECKS = ("node --check", "node -c", "ruby -c", "php -l", "bash -n", "sh -n", "zsh -n")
TOOLS: dict[str, Tool] = {
    "pytest": PYTEST,
    "py.test": PYTEST,
    "unittest": Tool((TESTS,), "python", "-s -t", "-k -p"),
    "tox": Tool((TESTS,), "python", "-e -c", in_parts=True),
    **dict.fromkeys(("jest", "vitest", "mocha", "ava", "bun test", "deno test", "playwright", "cypress"), JS_TESTS),
    "vscode-test": Tool((TESTS,), "js", JS_VALUED + " --code-version", "-g --grep -f --fgrep -l --label --run"),
    "node:test": Tool((TESTS,), "js", "--import --require --loader --test-reporter", "--test-name-pattern"),
    "cargo test": Tool((TESTS, BUILD), "rust", CARGO_VALUED, CARGO_FILTERS, in_parts=True),
    "cargo nextest": Tool((TESTS, BUILD), "rust", CARGO_VALUED, CARGO_FILTERS),
    "go test": Tool((TESTS, BUILD), "go", GO_VALUED, "-run", in_parts=True),
    "gotestsum": Tool((TESTS, BUILD), "go", GO_VALUED, "-run"),
    "dotnet test": Tool((TESTS, BUILD), "dotnet", DOTNET_VALUED, "--filter", in_parts=True),
    "rspec": Tool((TESTS,), "ruby", "--format -f --require", "-e --example -t --tag"),
    "rails test": Tool((TESTS,), "ruby", "", "-n --name"),
    "phpunit": Tool((TESTS,), "php", "-c --configuration", "--filter --testsuite --group"),
    "pest": Tool((TESTS,), "php", "", "--filter --group"),
    "mix test": Tool((TESTS, BUILD), "elixir", "--seed --max-failures", "--only"),
    "swift test": Tool((TESTS, BUILD), "swift", "-c --package-path", "--filter"),
    "ctest": Tool((TESTS,), "c", "--test-dir -j -C --preset --timeout", "-R -L"),
    "bats": Tool((TESTS,), "", "--jobs -j --formatter", "-f --filter"),
    "tsc": Tool(
        (TYPES, BUILD), "js", "--target --module --lib --jsx --moduleResolution --outDir --pretty", silent=True
    ),
    **dict.fromkeys(("vue-tsc", "tsgo", "svelte-check", "deno check"), Tool((TYPES, BUILD), "js", silent=True)),
    **dict.fromkeys(("mypy", "pyright", "basedpyright", "ty", "pyrefly"), Tool((TYPES,), "python", "--config-file")),
    "ruff": Tool((LINT,), "python", "--select --ignore --output-format --config --extend-select"),
    "ruff format": Tool((FORMAT,), "python", "--config", checks_with="--check --diff"),
    "black": Tool((FORMAT,), "python", "-l --line-length", checks_with="--check --diff"),
    "isort": Tool((FORMAT,), "python", silent=True, checks_with="--check --check-only -c"),
    "flake8": Tool((LINT,), "python", "--max-line-length --select", silent=True),
    "pylint": Tool((LINT,), "python"),
    "py_compile": Tool((BUILD,), "python", silent=True),
    "compileall": Tool((BUILD,), "python"),
    "eslint": Tool((LINT,), "js", "--ext -c --config --max-warnings -f --format", silent=True),
    **dict.fromkeys(("oxlint", "stylelint", "next lint", "deno lint", "knip"), Tool((LINT,), "js")),
    "biome": Tool((LINT, FORMAT), "js"),
    "prettier": Tool((FORMAT,), "", "--config", checks_with="--check -c -l --list-different"),
    "dprint": Tool((FORMAT,), silent=True, checks_with="check"),
    "oxfmt": Tool((FORMAT,), "js", checks_with="--check"),
    **dict.fromkeys(("vite build", "next build", "webpack", "esbuild", "tsup", "astro build"), Tool((BUILD,), "js")),
    **dict.fromkeys(("rollup", "tsdown"), Tool((BUILD,), "js", "-c --config")),
    "cargo build": Tool((BUILD, TYPES), "rust", CARGO_VALUED, "--bin --example"),
    "cargo check": Tool((BUILD, TYPES), "rust", CARGO_VALUED),
    "cargo clippy": Tool((LINT, BUILD, TYPES), "rust", CARGO_VALUED),
    "cargo fmt": Tool((FORMAT,), "rust", silent=True, checks_with="--check"),
    "rustfmt": Tool((FORMAT,), "rust", "--edition", silent=True, checks_with="--check"),
    "go build": Tool((BUILD, TYPES), "go", GO_VALUED, silent=True),
    "go vet": Tool((LINT, BUILD), "go", GO_VALUED, silent=True),
    **dict.fromkeys(("gofmt", "gofumpt", "goimports"), Tool((FORMAT,), "go", silent=True, checks_with="-l -d")),
    "go fmt": Tool((FORMAT,), "go", checks_with="-n"),
    "golangci-lint": Tool((LINT,), "go", "-c --config --timeout --enable -E --default --build-tags"),
    "staticcheck": Tool((LINT,), "go", silent=True),
    "dotnet build": Tool((BUILD, TYPES), "dotnet", DOTNET_VALUED),
    "dotnet format": Tool((FORMAT,), "dotnet", silent=True, checks_with="--verify-no-changes"),
    **dict.fromkeys(("gcc", "g++", "cc", "clang", "clang++"), Tool((BUILD,), "c", "-o -I -L", silent=True)),
    "cmake": Tool((BUILD,), "c", "--build -j --target --config"),
    "ninja": Tool((BUILD,), "c", "-C -j"),
    "clang-tidy": Tool((LINT,), "c", "-p"),
    "clang-format": Tool((FORMAT,), "c", silent=True, checks_with="--dry-run -n"),
    "javac": Tool((BUILD, TYPES), "jvm", "-d -cp -classpath", silent=True),
    "rubocop": Tool((LINT, FORMAT), "ruby"),
    **dict.fromkeys(("phpstan", "psalm"), Tool((TYPES, LINT), "php", "-c --level -l")),
    "phpcs": Tool((LINT,), "php", silent=True),
    "mix compile": Tool((BUILD,), "elixir", silent=True),
    "mix credo": Tool((LINT,), "elixir"),
    "mix dialyzer": Tool((TYPES,), "elixir"),
    "mix format": Tool((FORMAT,), "elixir", silent=True, checks_with="--check-formatted"),
    "swift build": Tool((BUILD, TYPES), "swift", "-c --package-path"),
    "swiftlint": Tool((LINT,), "swift"),
    **dict.fromkeys(
        ("shellcheck", "actionlint", "yamllint", "hadolint", "ktlint", "tflint"), Tool((LINT,), silent=True)
    ),
    **dict.fromkeys(("markdownlint", "markdownlint-cli2"), Tool((LINT,), "docs")),
    **dict.fromkeys(("pre-commit", "prek"), Tool((LINT, FORMAT))),
    **dict.fromkeys(("hlint", "detekt", "bandit", "clj-kondo", "luacheck", "standardrb", "pint"), Tool((LINT,))),
    **dict.fromkeys(("zizmor", "codespell", "ansible-lint", "sqlfluff lint", "buf lint", "cfn-lint"), Tool((LINT,))),
    **dict.fromkeys(("sphinx-build", "mkdocs build"), Tool((BUILD,), "docs", "-b -M -D -d -j")),
    **dict.fromkeys(("uv build", "poetry build", "hatch build", "build"), Tool((BUILD,), "python", "-o --out-dir")),
    **dict.fromkeys(
        ("pdflatex", "xelatex", "lualatex", "latexmk", "tectonic", "typst compile"), Tool((BUILD,), "docs")
    ),
    **dict.fromkeys(("docusaurus build", "vitepress build", "jekyll build", "mdbook build"), Tool((BUILD,), "docs")),
    **dict.fromkeys(("nuxt build", "nuxi build", "ng build", "bun build", "electron-vite"), Tool((BUILD,), "js")),
    "astro check": Tool((TYPES,), "js"),
    "ultracite": Tool((LINT, FORMAT), "js"),
    "vale": Tool((LINT,), "docs", "--config --minAlertLevel"),
    **dict.fromkeys(("fieldalignment", "errcheck", "revive"), Tool((LINT,), "go", silent=True)),
    "pyflakes": Tool((LINT,), "python", silent=True),
    "shfmt": Tool((FORMAT,), silent=True, checks_with="-d"),
    "Invoke-Pester": Tool((TESTS,), "", "-Output -Configuration", "-Tag -TagFilter"),
    **dict.fromkeys(SYNTAX_CHECKS, Tool((BUILD,), silent=True)),
    "docker build": Tool((BUILD,), "", "-t -f --tag --file --target --build-arg"),
}

# The language of programs that run named tasks.
TASK_RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "nx", "deno"), "js"),
    **dict.fromkeys(("make", "just", "task", "mise", "moon", "hk", "lefthook", "bazel"), ""),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew", "sbt"), "jvm"),
    **dict.fromkeys(("hatch", "poe", "nox", "invoke"), "python"),
    "rake": "ruby",
    "composer": "php",
    "mix": "elixir",
    "xcodebuild": "swift",
}

SUFFIX_LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "python": "py pyi",
        "js": "js jsx ts tsx mjs cjs mts cts vue svelte css scss",
        "rust": "rs",
        "go": "go mod sum",
        "jvm": "java kt kts scala gradle",
        "dotnet": "cs fs csproj sln",
        "ruby": "rb",
        "php": "php",
        "elixir": "ex exs heex",
        "swift": "swift",
        "c": "c h cc cpp hpp",
    }.items()
    for suffix in suffixes.split()
}
