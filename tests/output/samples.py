"""Outputs of tools, each under a line "@@ NAME $ COMMAND # exit STATUS".

Those in recorded/ come from real runs, less machine paths and library stack frames. Those in documented.txt were
written from the tools' documentation and public reports, and have not been checked against a real run.
"""

import re
from pathlib import Path
from typing import NamedTuple

from fornax_verifiers.output.read import read_reports
from fornax_verifiers.text import plain

HERE = Path(__file__).parent


class Sample(NamedTuple):
    command: str
    status: int
    text: str


def _samples(path):
    _, *fields = re.split(r"(?m)^@@ (\S+) \$ (.*) # exit (\d+)\n", path.read_bytes().decode())
    for index in range(0, len(fields), 4):
        name, command, status, text = fields[index : index + 4]
        yield name, Sample(command, int(status), plain(text))


SAMPLES = dict(
    sample for path in [*sorted(HERE.glob("recorded/*.txt")), HERE / "documented.txt"] for sample in _samples(path)
)


def output(name):
    return SAMPLES[name].text


def only(text, *hints):
    """The one report in a text."""
    (report,) = read_reports(text, hints)
    return report


def results(text, *hints):
    return [(report.tool, report.ok) for report in read_reports(text, hints)]
