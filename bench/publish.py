"""Usage: publish.py GCC_TABLE CLANG_TABLE

Writes two runs of lodkit_bench into the manual, as its table and its chart.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure  # type: ignore[import]

DOCS = Path(__file__).resolve().parent.parent / "docs"
# The rows that the manual keeps, in its order.
KEPT = [
    "Scene, game", "Scene, game with limits and fades", "Scene, game, two threads",
    "Scene, game with coarser shadows", "Scene, game with limits, fades and coarser shadows",
    "Scene, dense behind a wall", "Scene, dense behind a wall, objects for each box asked about",
    "Scene, open look", "Scene, dense look", "Scene, open fly", "Scene, dense fly", "Scene, open cut",
    "Scene, dense cut", "Scene, dense cut, two threads", "Scene, 1,000 props", "Scene, town look",
    "Scene, an object in the game", "Scene, a model with 11 passes",
    "TileTree, look", "TileTree, cut", "TileTree, a tile with a rotated box", "CellTree, 16 km",
    "world drive", "world drive, deltas only", "world jump", "world town", "world, set_priority_cap and the update",
    "world, adding every map", "world town, memory an entity", "WorldFader",
    "serving 1000 crowded, StreamServer", "serving 1000 apart, StreamServer",
    "StreamServer, a teleport at radius 16", "Mirror, a cube of a step",
    "select_all vectors, 1000000", "select on each, screen",
    "tracker drive, open", "tracker jump, open", "tracker replace_policy, open", "tracker memory an object, open",
    "Budget, limit binds", "Residency, 1000000", "Fader, 10000 lights", "should_load_all, 1000000",
    "bubble step {4, 16}, read through its five lists", "bubble leap, a new one each time {4, 16}",
    "proximity, 1000000 stars",
    "flyover, loading a million entities from binary maps", "including scene.hpp", "including lodkit.hpp",
]


def marked_if_slower(cell: str) -> str:
    """A cell ends in how many times as fast we are, as in "0.8x", or in a multiple of the baseline's time."""
    as_fast = re.search(r"([\d.]+)x$", cell)
    as_long = re.search(r"([\d.]+) times$", cell)
    is_slower = (as_fast and float(as_fast[1]) < 1) or (as_long and float(as_long[1]) > 1)
    return f"**{cell}**" if is_slower else cell


@dataclass
class Row:
    ours: str
    baseline: str
    ratio: str
    target: str
    worst: str

    def result(self) -> str:
        return marked_if_slower(", ".join(filter(None, [self.ours, self.ratio])))


Table = dict[tuple[str, str], Row]


def read(path: str) -> Table:
    """By workload and the name of its baseline."""
    table = {}
    for line in Path(path).read_text().splitlines()[2:]:
        name, *cells = [cell.strip() for cell in line.replace(" us", " µs").split("|")[1:-1]]
        row = Row(*cells)
        table[name, row.baseline.partition(", ")[2]] = row
    return table


def kept_keys(table: Table) -> list[tuple[str, str]]:
    """A workload may have several baselines. One that needs real maps is absent without them."""
    return [key for name in KEPT for key in table if key[0] == name]


def write_table(gcc: Table, clang: Table) -> None:
    lines = ["| Workload | Baseline | GCC | Its worst frame | Clang |", "|---|---|---:|---:|---:|"]
    for key in kept_keys(gcc):
        row = gcc[key]
        other = clang[key].result() if key in clang else ""
        lines.append(f"| {key[0]} | {key[1]} | {row.result()} | {marked_if_slower(row.worst)} | {other} |")
    page = DOCS / "performance.md"
    page.write_text(re.sub(r"^\| Workload \| Baseline .*?\n\n", "\n".join(lines) + "\n\n", page.read_text(),
                           count=1, flags=re.DOTALL | re.MULTILINE))


def draw_chart(gcc: Table, clang: Table) -> None:
    charted = [key for key in kept_keys(gcc) if gcc[key].ratio.endswith("x") and key in clang]
    figure = Figure(figsize=(10, 11), layout="tight")
    axes = figure.subplots()
    places = range(len(charted))
    for name, table, shift in [("GCC", gcc, -0.2), ("Clang", clang, 0.2)]:
        ratios = [float(table[key].ratio.removesuffix("x")) for key in charted]
        bars = axes.barh([place + shift for place in places], [ratio - 1 for ratio in ratios], 0.4, left=1, label=name)
        axes.bar_label(bars, [table[key].ratio for key in charted], padding=2, fontsize=8)
    axes.set_yticks(places, [f"{name} / {baseline}" for name, baseline in charted])
    axes.set(xscale="log", xlim=(0.1, 10000), xlabel="Times as fast as the baseline")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(DOCS / "performance.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    tables = read(sys.argv[1]), read(sys.argv[2])
    write_table(*tables)
    draw_chart(*tables)
