"""Every reason is documented, and is given in some story of this folder."""

import re
from pathlib import Path

from fornax_verifiers.model.reasons import REASONS

HERE = Path(__file__).parent


def test_the_stories_give_every_reason_and_no_other():
    """A line of carets is an assertion, so a reason that stands in one is a reason that the product gives."""
    stories = "".join(path.read_text(encoding="utf-8") for path in HERE.glob("test_*.py"))

    assert set(re.findall(r'(?:\^ |== ")[A-Z]+ (\w+)["\']', stories)) == set(REASONS)


def test_the_manual_has_a_heading_for_every_reason():
    manual = (HERE.parents[1] / "docs/verdicts.md").read_text(encoding="utf-8")

    assert set(re.findall(r"^#+ `?([a-z]+_[a-z_]+)`?$", manual, re.MULTILINE)) == set(REASONS)
