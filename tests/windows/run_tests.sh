#!/usr/bin/env bash
# Runs pytest as a Windows program, with these arguments. Each skip is listed with its reason.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/windows/wine.sh

start_wine
windows_python -m pytest -q -rfEs -p no:cacheprovider "$@"
