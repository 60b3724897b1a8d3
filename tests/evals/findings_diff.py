"""Shows how the findings on a folder of transcripts differ between two commits.

python -m tests.evals.findings_diff FOLDER BEFORE [AFTER]

Without AFTER, the working tree is compared. Both run with this environment's libraries.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = (".", "verifiers", "watchers")


def findings_at(commit, folder):
    """By where each stands and what it says, which outlasts a change to how ids are made."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree") if commit else ROOT
        if commit:
            tree.mkdir()
            archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True)
            subprocess.run(["tar", "-x"], cwd=tree, input=archive.stdout, check=True)
        # With no other variable, every agent's folder lies under this empty home.
        environment = {"HOME": scratch, "PYTHONPATH": os.pathsep.join(str(tree / each) for each in SOURCES)}
        command = [sys.executable, "-m", "fornax_lsp", "check", "--format", "json", str(folder.resolve())]
        done = subprocess.run(command, cwd=scratch, env=environment, stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(f"{commit or 'The working tree'} gave no report for {folder}.")
    return {
        (os.path.relpath(transcript["path"], folder.resolve()), finding["line"], finding["text"]): finding
        for transcript in json.loads(done.stdout)["transcripts"]
        for finding in transcript["findings"]
    }


def standing(finding):
    if finding is None:
        return "nothing"
    return f"{finding['verdict']} {finding['reason']}" + " (attention)" * finding.get("attention", False)


def differences(before, after):
    """A line for each finding that came, went or changed, and then how many changed in each way."""
    ways = Counter()
    for place in sorted(before.keys() | after.keys()):
        old, new = before.get(place), after.get(place)
        if standing(old) != standing(new):
            way = f"{standing(old)} -> {standing(new)}"
            ways[way] += 1
            yield f"{place[0]}:{place[1]} {place[2]!r}: {way}. {(new or old)['rationale']}"
    yield from (f"{count:6} {way}" for way, count in ways.most_common())
    yield f"{ways.total()} of {len(before.keys() | after.keys())} findings differ."


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("before")
    parser.add_argument("after", nargs="?")
    words = parser.parse_args()
    try:
        before, after = (findings_at(commit, words.folder) for commit in (words.before, words.after))
    except subprocess.CalledProcessError:
        sys.exit(2)  # Git has said which commit it does not know.
    print(*differences(before, after), sep="\n")


if __name__ == "__main__":
    main()
