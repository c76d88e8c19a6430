"""A table as TSV and as LaTeX."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from alzflow.files import write_text
from alzflow.papers.exhibits import Table
from alzflow.tsv import MISSING, write_tsv

# LaTeX has a command for each small Greek letter but omicron and the final sigma.
_GREEK = {
    letter: rf"$\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in map(chr, range(0x3B1, 0x3CA))
    if "FINAL" not in unicodedata.name(letter) and "OMICRON" not in unicodedata.name(letter)
}
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    # At the start of a row, these would be read as arguments of the line break before them.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
    }
    | _GREEK
)
_OPENING = r"""% Compile this alone, or \input it after loading booktabs and longtable.
\ifdefined\section\else
  \documentclass{article}
  \usepackage[margin=15mm]{geometry}
  \usepackage{booktabs,longtable}
  \def\alzflowend{\end{document}}
  \begin{document}
  \renewcommand{\thetable}{NUMBER}
\fi
\begingroup\footnotesize\setlength{\tabcolsep}{4pt}\setlength{\LTcapwidth}{\textwidth}"""
_CLOSING = r"""\bottomrule
\end{longtable}
\endgroup
\csname alzflowend\endcsname
"""


def write_table(table: Table, folder: Path, name: str, simulated: bool = False) -> None:
    frame = pd.DataFrame(table.rows, columns=table.columns, dtype=object)
    # A TSV file has no caption to say so.
    write_tsv(frame.assign(Data="simulated") if simulated else frame, folder / f"{name}.tsv")
    write_text(folder / f"{name}.tex", "\n".join(_latex(table)))


def escape(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).translate(_ESCAPES)


def _latex(table: Table) -> Iterator[str]:
    alignment = ["l"] * table.stubs + ["r"] * (len(table.columns) - table.stubs)
    headings = " & ".join(map(_heading, table.columns, alignment))
    head = rf"\toprule {headings} \\ \midrule"
    yield _OPENING.replace("NUMBER", table.number)
    yield rf"\begin{{longtable}}{{{''.join(alignment)}}}"
    yield rf"\caption{{{escape(table.caption)}}} \\"
    yield rf"{head} \endfirsthead"
    yield rf"{head} \endhead"
    previous: list[str | None] = []
    for row in table.rows:
        # A row's name is not repeated from the row above.
        same = 0
        while previous and same < table.stubs - 1 and row[same] == previous[same]:
            same += 1
        if previous and same == 0 and table.stubs > 1:
            yield r"\midrule"
        cells = [MISSING if cell is None else escape(cell) for cell in row]
        cells[table.stubs :] = [cell.replace("-", "$-$") for cell in cells[table.stubs :]]
        yield " & ".join([""] * same + cells[same:]) + r" \\"
        previous = row
    yield _CLOSING


def _heading(title: str, alignment: str) -> str:
    """A heading breaks at its comma, to keep the column narrow."""
    if ", " not in title:
        return escape(title)
    lines = escape(title).replace(", ", r",\\")
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{lines}\end{{tabular}}"
