"""Rates that keep their counts, and the tables that show them."""

from typing import NamedTuple


class Rate(NamedTuple):
    part: int
    whole: int

    @classmethod
    def of(cls, outcomes):
        outcomes = list(outcomes)
        return cls(sum(map(bool, outcomes)), len(outcomes))

    @property
    def value(self):
        return self.part / self.whole if self.whole else None

    def __str__(self):
        return f"{self.value:.2f} ({self.part}/{self.whole})" if self.whole else "undefined"


def table(*rows):
    """Aligned text whose first row is the header."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def as_json(value):
    if isinstance(value, Rate):
        return {"rate": value.value, "part": value.part, "whole": value.whole}
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    return value
