"""Tables and charts as files for a paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from polyevent.report.charts import Chart
from polyevent.report.rendering import render, writable

LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # Braced, these neither follow a row's \\ as its argument nor form a ligature.
        **{character: f"{{{character}}}" for character in "[]*-"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
        "−": "$-$",
        "λ": r"$\lambda$",
    }
)


class Column(NamedTuple):
    name: str
    cells: list[str]
    numeric: bool = True


class CaptionedTable(NamedTuple):
    caption: str
    columns: list[Column]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def save_svg(charts: Sequence[Chart], path: Path) -> None:
    """The charts in one picture, two to a row."""
    if charts:
        path.write_bytes(f"{render('figure.svg', charts=charts)}\n".encode())


def save_latex(title: str, tables: Sequence[CaptionedTable], path: Path) -> None:
    if tables:
        path.write_bytes("\n".join(_latex_table(title, table) for table in tables).encode())


def _escaped(text: str) -> str:
    return " ".join(writable(text).split()).translate(LATEX)


def _latex_table(title: str, table: CaptionedTable) -> str:
    header, *rows = (
        " & ".join(map(_escaped, cells)) + r" \\" for cells in ([column.name for column in table.columns], *table.rows)
    )
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(title)}: {_escaped(table.caption)}}}",
        rf"\begin{{tabular}}{{{''.join('r' if column.numeric else 'l' for column in table.columns)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
