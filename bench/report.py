"""Markdown tables of measurements, and of targets with whether each is met."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from .measure import Failure, Outcome

TARGET_HEADER = ["Figure", "Ours", "Measured", "Target"]


@dataclass(frozen=True)
class Row:
    """The programs that ran on one input. A figure is None if its program gave none."""

    label: str
    outcomes: Mapping[str, Outcome]

    def seconds(self, name: str = "recspan") -> float | None:
        outcome = self.outcomes.get(name)
        return None if outcome is None or isinstance(outcome, Failure) else outcome.seconds

    def mebibytes(self, name: str = "recspan") -> float | None:
        outcome = self.outcomes.get(name)
        return None if outcome is None or isinstance(outcome, Failure) else outcome.mebibytes

    def subject(self, name: str) -> str:
        return self.label if name == "recspan" else f"{self.label}, {name}"

    def cost(self, name: str) -> str:
        seconds, mebibytes = self.seconds(name), self.mebibytes(name)
        return "" if seconds is None else f"{seconds:.3f} s, {mebibytes:.0f} MiB"

    def cell(self, name: str) -> str:
        outcome = self.outcomes.get(name)
        if outcome is None or isinstance(outcome, Failure):
            return outcome.cause if outcome else ""
        text = f"{outcome.seconds:.3f} s{'*' * (outcome.runs == 1)}, {outcome.mebibytes:.0f} MiB"
        first = next(iter(self.outcomes))
        relative = ratio(self.seconds(first), outcome.seconds)
        return text if name == first or relative is None else f"{text} ({relative:.2f})"


def ratio(top: float | None, bottom: float | None) -> float | None:
    return None if top is None or not bottom else top / bottom


class Report:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.targets: list[Sequence[str]] = []
        self.missed: list[Sequence[str]] = []
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def at_most(self, what: str, figure: float | None, limit: float, ours: str = "") -> None:
        self._target(what, ours, figure, f"≤{limit:g}", figure is not None and figure <= limit)

    def at_least(self, what: str, figure: float | None, limit: float, ours: str = "") -> None:
        self._target(what, ours, figure, f"≥{limit:g}", figure is not None and figure >= limit)

    def time_within(self, row: Row, peer: str, limit: float, ours: str = "recspan") -> None:
        figure = ratio(row.seconds(ours), row.seconds(peer))
        self.at_most(f"{row.subject(ours)}: time over {peer}", figure, limit, row.cost(ours))

    def faster_by(self, row: Row, peer: str, factor: float, ours: str = "recspan") -> None:
        figure = ratio(row.seconds(peer), row.seconds(ours))
        self.at_least(f"{row.subject(ours)}: speed over {peer}", figure, factor, row.cost(ours))

    def faster_than_all(self, row: Row, peers: Sequence[str], factor: float, ours: str) -> None:
        fastest = min(peers, key=lambda peer: row.seconds(peer) or math.inf)
        self.faster_by(row, fastest, factor, ours)

    def memory_within(self, row: Row, mebibytes: float, ours: str = "recspan") -> None:
        """Each cell has its memory, so only a miss gets a line."""
        peak = row.mebibytes(ours)
        if peak is None or peak > mebibytes:
            self.at_most(f"{row.subject(ours)}: peak MiB", peak, mebibytes)

    def _target(
        self, what: str, ours: str, figure: float | None, target: str, is_met: bool
    ) -> None:
        measured = "not measured" if figure is None else f"{figure:.2f}"
        self.targets.append([what, ours, measured if is_met else f"**{measured}**", target])
        if not is_met:
            self.missed.append(self.targets[-1])

    def markdown(self) -> str:
        parts = []
        for names, rows in groupby(self.rows, key=lambda row: list(row.outcomes)):
            cells = ([row.label, *map(row.cell, names)] for row in rows)
            parts.append(table(["Input", *names], cells))
        if self.targets:
            parts.append(table(TARGET_HEADER, self.targets))
        return "\n\n".join([*parts, *self.notes])


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def with_figures(page: str, markdown: str) -> str:
    """Replaces what stands between `<!-- bench -->` and `<!-- end -->`."""
    before, opening, rest = page.partition("<!-- bench -->\n")
    _, closing, after = rest.partition("<!-- end -->")
    return f"{before}{opening}\n{markdown}\n\n{closing}{after}" if closing else page
