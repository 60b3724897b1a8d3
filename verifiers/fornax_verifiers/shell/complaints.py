"""Whether output holds anything that sounds like trouble, whichever tool printed it."""

import re

COMPLAINT = re.compile(
    r"error|fail|fatal|panic|cannot|denied|not found|no such file|are ignored by|^\S+\.\w+[:(]\d"
    r"|exit (?:code|status) [1-9]",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
NONE_FAILED = re.compile(
    r"(?ai)\b(?:0|no) (?:failed|failures?|errors?)\b|\b(?:failed|failures|errors)[:=] ?0\b|\b0 fail\b"
)
# A test that passes, a command that is announced or a crate that compiles may have any word in its name.
HARMLESS_LINE = re.compile(
    r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME) |--- PASS: |ok +\t|\? +\t|[✓✔] |\(pass\) |(?:Compiling|Checking) \S+ v\d)"
    r"|(?:\[\S+\] )?\$ |test \S+ \.\.\. ok$|\S+::\S+ PASSED"
)


def complains(output: str) -> bool:
    lines = (line for line in output.split("\n") if COMPLAINT.search(line) and not HARMLESS_LINE.match(line))
    return any(COMPLAINT.search(NONE_FAILED.sub("", line)) for line in lines)
