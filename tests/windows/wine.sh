# The project's own Wine prefix, which sees none of the user's agents. For other scripts to source, from the root.
tools=$PWD/.tools/windows

in_prefix() {
    mkdir -p "$tools/home"
    env -i PATH="$PATH" LANG=C.UTF-8 HOME="$tools/home" WINEPREFIX="$tools/prefix" WINEDEBUG=-all \
        WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winebus.sys,wineusb.sys=' \
        WINEPATH='C:\py;C:\py\Library\bin;C:\py\Scripts' PYTHONPYCACHEPREFIX='C:\bytecode' \
        CLAUDE_CONFIG_DIR='C:\scratch\claude' CODEX_HOME='C:\scratch\codex' COPILOT_HOME='C:\scratch\copilot' \
        GEMINI_CLI_HOME='C:\scratch\gemini' XDG_DATA_HOME='C:\scratch\data' FORNAX_HOME='C:\scratch\fornax' \
        "$@" </dev/null
}

# Wine's services keep the output of whatever starts them, so they start apart. They end with the last program.
start_wine() {
    mkdir -p "$tools/prefix"
    in_prefix wineserver -p20 >/dev/null 2>&1 || true # It may be running already.
    in_prefix wine cmd /c exit >/dev/null 2>&1
}

# Under Wine, Python cannot start with its output in a file.
windows_python() {
    in_prefix wine 'C:\py\python.exe' "$@" 2>&1 | cat
}
