"""Usage: publish.py GCC_TABLE CLANG_TABLE

Writes two runs of lodkit_bench into the manual, as its table and its chart.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure  # type: ignore[import]

DOCS = Path(__file__).resolve().parent.parent / "docs"
CHARTED = [
    ("select_all vectors, 1000000", "branch-free loop"),
    ("select_all vectors, 1000000", "osg::LOD"),
    ("tracker drive, open", "chunk skip"),
    ("tracker zoom, open", "sweep"),
    ("tracker crowd, open", "sweep"),
    ("tracker jump, open", "sweep"),
    ("should_load_all, 1000000", "plain loop"),
    ("Fader, 10000 lights", "fading each"),
    ("world drive", "walk"),
    ("world jump", "walk"),
    ("bubble step {12, 32}", "columns"),
    ("proximity, 1000000 stars", "testing each"),
    ("serving 1000 apart", "hash tables"),
    ("Budget, 1000000, dense", "scoring and sorting"),
    ("Residency, 1000000", "checking each"),
]


@dataclass
class Row:
    ours: str
    baseline: str
    ratio: str
    target: str

    def result(self) -> str:
        text = ", ".join(filter(None, [self.ours, self.ratio]))
        return f"**{text}**" if "MISSED" in self.target else text


Table = dict[tuple[str, str], Row]


def read(path: str) -> Table:
    """By workload and the name of its baseline."""
    table = {}
    for line in Path(path).read_text().splitlines()[2:]:
        name, *cells = [cell.strip() for cell in line.replace(" us", " µs").split("|")[1:-1]]
        row = Row(*cells)
        table[name, row.baseline.partition(", ")[2]] = row
    return table


def write_table(gcc: Table, clang: Table) -> None:
    lines = ["| Workload | Baseline | GCC | Clang | Target |", "|---|---|---:|---:|---|"]
    for key, row in gcc.items():
        other = clang[key].result() if key in clang else ""
        lines.append(f"| {key[0]} | {key[1]} | {row.result()} | {other} | {row.target.removesuffix(' MISSED')} |")
    page = DOCS / "performance.md"
    page.write_text(re.sub(r"^\| Workload \| Baseline .*?\n\n", "\n".join(lines) + "\n\n", page.read_text(),
                           count=1, flags=re.DOTALL | re.MULTILINE))


def draw_chart(gcc: Table, clang: Table) -> None:
    figure = Figure(figsize=(9, 6), layout="tight")
    axes = figure.subplots()
    places = range(len(CHARTED))
    for name, table, shift in [("GCC", gcc, -0.2), ("Clang", clang, 0.2)]:
        ratios = [float(table[key].ratio.removesuffix("x")) for key in CHARTED]
        bars = axes.barh([place + shift for place in places], [ratio - 1 for ratio in ratios], 0.4, left=1, label=name)
        axes.bar_label(bars, [table[key].ratio for key in CHARTED], padding=2, fontsize=8)
    axes.set_yticks(places, [f"{name} / {baseline}" for name, baseline in CHARTED])
    axes.set(xscale="log", xlim=(0.3, 2000), xlabel="Times as fast as the baseline")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(DOCS / "performance.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    tables = read(sys.argv[1]), read(sys.argv[2])
    write_table(*tables)
    draw_chart(*tables)
