# What .ci/run cannot show on Linux. The tests give every agent a scratch home, and the variables below do for the demo.
name: macOS and Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    steps:
      - name: Keep the line endings of recorded files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - name: Demo
        run: fornax demo
        env:
          CLAUDE_CONFIG_DIR: ${{ runner.temp }}/claude
          CODEX_HOME: ${{ runner.temp }}/codex
          COPILOT_HOME: ${{ runner.temp }}/copilot
          GEMINI_CLI_HOME: ${{ runner.temp }}/gemini
          XDG_DATA_HOME: ${{ runner.temp }}/data
          FORNAX_HOME: ${{ runner.temp }}/fornax
      - name: Watchers, board, server and command line
        if: ${{ !cancelled() }}
        run: python -m pytest -q -rfEs tests/windows tests/watchers tests/board tests/server tests/cli
      - name: Experiments, under Seatbelt
        if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: python -m pytest -q -rfEs tests/experiments
