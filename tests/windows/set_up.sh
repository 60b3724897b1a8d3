#!/usr/bin/env bash
# Puts Windows Python, Fornax and the test tools into a Wine prefix under .tools/windows.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/windows/wine.sh
python=$tools/python
packages=$python/Lib/site-packages
system=$tools/prefix/drive_c/windows/system32

for program in wine x86_64-w64-mingw32-ld micromamba; do
    command -v $program >/dev/null || {
        echo "$program is missing. This needs micromamba, and: apt install wine wine64 binutils-mingw-w64-x86-64" >&2
        exit 1
    }
done

# Python 3.12 calls functions that Wine 8 lacks.
[[ -e $python/python.exe ]] || micromamba create -q -y -p "$python" --platform win-64 -c conda-forge python=3.11
if [[ -d $python/lib ]]; then # Packages for any system are laid out as for this one.
    cp -r "$python"/lib/python3.11/site-packages/. "$packages"
    rm -r "${python:?}/lib"
fi

rm -rf "$tools/wheel"
.venv/bin/pip wheel -q --no-deps -w "$tools/wheel" .
wheel=$(echo "$tools"/wheel/*.whl)
# pip reads a dependency's markers as for this system, so those that only Windows needs are named.
.venv/bin/pip install -q --upgrade --no-compile --target "$packages" --platform win_amd64 --python-version 3.11 \
    --only-binary=:all: -c constraints.txt "$wheel" \
    colorama hypothesis jsonschema markdown-it-py pytest pytest-asyncio pytest-lsp

start_wine
in_prefix winecfg -v win10 >/dev/null 2>&1
ln -sfn "$python" "$tools/prefix/drive_c/py"

# Libraries written in Rust take their random numbers from one that Wine 8 lacks. It only forwards to an older one.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$tools/random.def"
x86_64-w64-mingw32-as -o "$tools/empty.o" /dev/null
x86_64-w64-mingw32-ld --shared -e 0 -o "$system/bcryptprimitives.dll" "$tools/empty.o" "$tools/random.def"

# Only Windows' own pip makes fornax.exe. It then runs the working tree, as after `pip install -e`.
windows_python -m pip install -q --no-index --no-deps --no-compile --force-reinstall "Z:$wheel"
rm -r "$packages"/fornax_{lsp,watchers,verifiers}
printf 'Z:%s\n' "$PWD" "$PWD/watchers" "$PWD/verifiers" >"$packages/fornax.pth"
