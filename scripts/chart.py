#!/usr/bin/env python3
"""Draws a chart as SVG from the files that ferry_bench --csv writes.

summary  each shape's send on one core and on all, and a time step (from shapes and steps)
shapes   each shape's send and pull on all cores
cores    each shape's speed by the number of cores
size     each shape's speed by the number of objects
"""

import argparse
import csv
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

WIDTH, MARGIN, TOP = 800, 20, 104
NAMES_END, PLOT_START, PLOT_END, TIMES_END = 100, 150, 560, 690
ROW_HEIGHT, BAR_HEIGHT = 30, 12
PANELS_ACROSS, PANEL_WIDTH, PANEL_HEIGHT, PANEL_GAP = 5, 122, 110, 24

# The chart brings its own background, since a page's theme need not be the system's.
LIGHT = ("#ffffff", "#1f2328", "#59636e", "#d1d9e0", "#0969da", "#d4600a")
DARK = ("#0d1117", "#f0f6fc", "#9198a1", "#3d444d", "#4493f8", "#f0883e")
SPEED = "ferry's speed over the best hand-written copy"
INKS = ("first", "second")

Drawing = tuple[list[str], float]  # SVG elements, and where they end

# ---- Reading ----


@dataclass(frozen=True)
class Row:
    """One line of a CSV file. Times are in seconds."""

    model: str
    command: str
    case: str
    operation: str
    against: str
    size: int
    threads: int
    ferry: float
    baseline: float

    @property
    def speed(self) -> float:
        return self.baseline / self.ferry


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            return [
                Row(
                    *(row["model"], row["command"], row["case"], row["operation"], row["against"]),
                    *(int(row["size"]), int(row["threads"])),
                    *(float(row["ferry"]), float(row["baseline"])),
                )
                for row in csv.DictReader(file)
            ]
        except (KeyError, TypeError, ValueError, csv.Error):
            raise ValueError(f"{path} was not written by ferry_bench --csv") from None


def beside_hand(rows: list[Row]) -> list[Row]:
    """Sends and pulls beside the best hand-written copy."""
    chosen = [
        row
        for row in rows
        if row.command == "shapes"
        and row.operation in ("send", "pull")
        and row.against.startswith("best by hand")
    ]
    if not chosen:
        raise ValueError("expected rows of ferry_bench shapes")
    return chosen


def at_largest_size(rows: list[Row]) -> list[Row]:
    largest = {row.case: row.size for row in sorted(rows, key=lambda row: row.size)}
    return [row for row in rows if row.size == largest[row.case]]


def on_most_threads(rows: list[Row]) -> list[Row]:
    most = max(row.threads for row in rows)
    return [row for row in rows if row.threads == most]


def doing(operation: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.operation == operation]


# ---- Words and scales ----


def digits(value: float) -> str:
    return f"{value:.{(value < 100) + (value < 10)}f}"


def duration(seconds: float) -> str:
    return f"{digits(seconds * 1e6)} µs" if seconds < 1e-3 else f"{digits(seconds * 1e3)} ms"


def count(number: float) -> str:
    unit, suffix = next(pair for pair in ((1e6, "M"), (1e3, "k"), (1, "")) if number >= pair[0])
    return f"{number / unit:.3g}{suffix}"


def cores(number: int) -> str:
    return "1 core" if number == 1 else f"{number} cores"


@dataclass(frozen=True)
class Scale:
    """Logarithmic, from `low` at `start` to `high` at `end`."""

    low: float
    high: float
    start: float
    end: float

    def place(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self, steps: Iterable[int]) -> list[float]:
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        ticks = (step * 10.0**power for step in steps for power in powers)
        return [tick for tick in ticks if self.low <= tick <= self.high]


def speed_scale(rows: list[Row], start: float, end: float) -> Scale:
    speeds = [row.speed for row in rows]
    return Scale(min(*speeds, 0.5), max(*speeds, 2), start, end)


# ---- Elements ----


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{escape(words)}</text>'


def bar(left: float, right: float, top: float, style: str) -> str:
    size = f'width="{max(right - left, 1):.1f}" height="{BAR_HEIGHT}"'
    return f'<rect class="{style}" x="{left:.1f}" y="{top:.1f}" {size}/>'


def line(points: Iterable[tuple[float, float]], style: str) -> str:
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline class="{style}" points="{places}"/>'


def heading(title: str, rows: list[Row], about: str, series: Iterable[str]) -> Iterator[str]:
    yield f"<title>{escape(title)}</title>"
    yield text(MARGIN, 32, title, style="title")
    yield text(MARGIN, 53, f"{rows[0].model}. {about}", style="faint")
    for place, (name, ink) in enumerate(zip(series, INKS)):
        left = MARGIN + 100 * place
        yield f'<circle class="{ink}" cx="{left + 5}" cy="70.5" r="5"/>'
        yield text(left + 15, 75, name)


def colours(paper: str, ink: str, faint: str, rule: str, first: str, second: str) -> str:
    return (
        f".paper{{fill:{paper};stroke:{rule}}} text{{fill:{ink}}} .faint{{fill:{faint}}} "
        f".rule{{stroke:{rule}}} .even{{stroke:{ink}}} .first{{fill:{first}}} "
        f".second{{fill:{second}}} .first-line{{stroke:{first}}} .second-line{{stroke:{second}}}"
    )


def page(parts: list[str], bottom: float) -> str:
    height = round(bottom) + 14
    frame = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'height="{height}" role="img" font-family="system-ui, sans-serif" font-size="13">',
        "<style>.title{font-size:17px;font-weight:600} .small{font-size:11px}",
        ".tiny{font-size:9.5px} polyline{fill:none}",
        f".first-line,.second-line{{stroke-width:2}} {colours(*LIGHT)}",
        f"@media (prefers-color-scheme: dark) {{ {colours(*DARK)} }}</style>",
        f'<rect class="paper" x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="6"/>',
    ]
    return "\n".join(frame + parts) + "\n</svg>\n"


# ---- Bars: a row for each case ----


def speed_bar(row: Row, scale: Scale, top: float, ink: str) -> Iterator[str]:
    left, right = sorted((scale.place(1), scale.place(row.speed)))
    words, baseline = f"{row.speed:.{1 if row.speed >= 1 else 2}f}×", top + 10
    yield bar(left, right, top, ink)
    if row.speed >= 1:
        yield text(right + 4, baseline, words, style="small")
    else:
        yield text(left - 4, baseline, words, "end", "small")
    yield text(TIMES_END, baseline, duration(row.ferry), "end", f"small {ink}")
    yield text(WIDTH - MARGIN, baseline, duration(row.baseline), "end", "small faint")


def bars(title: str, series: dict[str, list[Row]]) -> Drawing:
    """The cases go in the order of the first series, best first."""
    rows = [row for each in series.values() for row in each]
    leading = sorted(next(iter(series.values())), key=lambda row: -row.speed)
    scale, bottom = speed_scale(rows, PLOT_START, PLOT_END), TOP + ROW_HEIGHT * len(leading)
    even = scale.place(1)
    about = "Medians, on a log scale. Hand-written copies use one core."
    parts = [
        *heading(title, rows, about, series),
        text(even - 8, TOP - 8, "← ferry is slower", "end", "faint"),
        text(even + 8, TOP - 8, "ferry is faster →", "start", "faint"),
        text(TIMES_END, TOP - 8, "ferry", "end", "faint"),
        text(WIDTH - MARGIN, TOP - 8, "by hand", "end", "faint"),
    ]
    for tick in scale.ticks((1, 2, 5)):
        parts.append(line(((scale.place(tick), TOP), (scale.place(tick), bottom)), "rule"))
        parts.append(text(scale.place(tick), bottom + 16, f"{tick:g}×", "middle", "faint"))
    for place, case in enumerate(row.case for row in leading):
        top = TOP + ROW_HEIGHT * place + 3
        parts.append(text(NAMES_END, top + 16, case, "end"))
        for level, (each, ink) in enumerate(zip(series.values(), INKS)):
            for row in (row for row in each if row.case == case):
                parts += speed_bar(row, scale, top + BAR_HEIGHT * level, ink)
    parts.append(line(((even, TOP - 20), (even, bottom)), "even"))
    return parts, bottom + 18


def time_step(rows: list[Row], top: float) -> Drawing:
    steps = [row for row in rows if (row.command, row.case) == ("steps", "exchange")]
    whole = next((row for row in steps if row.against == "ferry, with no directions"), None)
    bare = [row for row in steps if row.against == "two bare pinned copies"]
    if not whole or not bare:
        raise ValueError("expected rows of ferry_bench steps too")
    by_hand = next(row.baseline for row in bare if row.size == whole.size)
    ways = (
        ("ferry, moving everything", whole.baseline, "second"),
        ("ferry, told what is constant", whole.ferry, "first"),
        ("by hand, from pinned memory", by_hand, "faint"),
    )
    title = f"A time step: 1 MB up and 1 MB down, beside a tree of {count(whole.size)} nodes"
    parts = [text(MARGIN, top + 36, title, style="title")]
    start, longest = 230, max(seconds for _, seconds, _ in ways)
    for place, (name, seconds, ink) in enumerate(ways):
        y, end = top + 52 + 20 * place, start + (TIMES_END - start) * seconds / longest
        parts += [text(start - 8, y + 11, name, "end"), bar(start, end, y, ink)]
        parts.append(text(end + 6, y + 11, duration(seconds)))
    return parts, top + 110


def draw_summary(rows: list[Row]) -> Drawing:
    sends = at_largest_size(doing("send", beside_hand(rows)))
    most = on_most_threads(sends)
    series = {cores(most[0].threads): most, cores(1): [row for row in sends if row.threads == 1]}
    parts, bottom = bars(f"Sending: {SPEED}", series)
    step, bottom = time_step(rows, bottom)
    return parts + step, bottom


def draw_shapes(rows: list[Row]) -> Drawing:
    chosen = on_most_threads(at_largest_size(beside_hand(rows)))
    title = f"{SPEED}, on {cores(chosen[0].threads)}"
    return bars(title, {name: doing(name, chosen) for name in ("send", "pull")})


# ---- Lines: a panel for each case ----


def panel(
    rows: list[Row], across: Callable[[Row], int], ticks: list[float], xs: Scale, ys: Scale
) -> Iterator[str]:
    yield text(xs.start, ys.end - 8, rows[0].case)
    for tick in ys.ticks((1, 3)):
        y = ys.place(tick)
        yield line(((xs.start, y), (xs.end, y)), "even" if tick == 1 else "rule")
    for tick in ticks:
        yield line(((xs.place(tick), ys.start + 4), (xs.place(tick), ys.end)), "rule")
        yield text(xs.place(tick), ys.start + 16, count(tick), "middle", "tiny faint")
    for operation, ink in zip(("send", "pull"), INKS):
        ordered = sorted(doing(operation, rows), key=across)
        points = [(xs.place(across(row)), ys.place(row.speed)) for row in ordered]
        yield line(points, f"{ink}-line")
        yield from (f'<circle class="{ink}" cx="{x:.1f}" cy="{y:.1f}" r="2.5"/>' for x, y in points)


def panels(title: str, rows: list[Row], across: Callable[[Row], int], option: str) -> Drawing:
    values = sorted({across(row) for row in rows})
    if len(values) < 2:
        raise ValueError(f"expected a run of ferry_bench shapes with several {option}")
    about = "Above the dark line ferry is faster. Hand-written copies use one core."
    parts, bottom = list(heading(title, rows, about, ("send", "pull"))), 0
    for place, case in enumerate(dict.fromkeys(row.case for row in rows)):
        left = 3 * MARGIN + place % PANELS_ACROSS * (PANEL_WIDTH + PANEL_GAP)
        bottom = TOP + 10 + PANEL_HEIGHT + place // PANELS_ACROSS * (PANEL_HEIGHT + 56)
        xs = Scale(values[0], values[-1], left, left + PANEL_WIDTH)
        ys = speed_scale(rows, bottom, bottom - PANEL_HEIGHT)
        ticks = [float(value) for value in values] if option == "--threads" else xs.ticks((1,))
        parts += panel([row for row in rows if row.case == case], across, ticks, xs, ys)
        for tick in ys.ticks((1, 3)) if place % PANELS_ACROSS == 0 else ():
            parts.append(text(left - 8, ys.place(tick) + 4, f"{tick:g}×", "end", "small faint"))
    return parts, bottom + 18


def draw_cores(rows: list[Row]) -> Drawing:
    title = f"{SPEED}, by cores"
    return panels(title, at_largest_size(beside_hand(rows)), lambda row: row.threads, "--threads")


def draw_size(rows: list[Row]) -> Drawing:
    chosen = on_most_threads(beside_hand(rows))
    title = f"{SPEED}, by objects, on {cores(chosen[0].threads)}"
    return panels(title, chosen, lambda row: row.size, "--sizes")


CHARTS = {"summary": draw_summary, "shapes": draw_shapes, "cores": draw_cores, "size": draw_size}


def main() -> None:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("chart", choices=CHARTS)
    parser.add_argument("tables", type=Path, nargs="+", metavar="CSV")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SVG")
    arguments = parser.parse_args()
    try:
        rows = [row for path in arguments.tables for row in read_rows(path)]
        if len({row.model for row in rows}) > 1:
            raise ValueError("the rows are of more than one device")
        arguments.output.write_text(page(*CHARTS[arguments.chart](rows)), encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
