"""One table as CSV or LaTeX, with the digits that the report prints."""

import csv
import io

from serendip.report.apa import MINUS, SPACE, Numeral
from serendip.report.document import Document, Table
from serendip.report.text import Span, sentences
from serendip.report.writers.columns import fit_columns

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_GREEK = {"α": "alpha", "β": "beta", "δ": "delta", "ε": "varepsilon", "ρ": "rho", "χ": "chi"}
_GREEK |= {"ω": "omega", "φ": "phi", "λ": "lambda", "Δ": "Delta"}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": "$<$", ">": "$>$", "|": "$|$", MINUS: "$-$", "×": r"$\times$", "→": r"$\rightarrow$"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "²": r"\textsuperscript{2}", SPACE: "~", "–": "--", "—": "---"}
    # After the \\ that ends a row, LaTeX would read [ and * as options.
    | {"“": "``", "”": "''", "’": "'", "\u2003": r"\quad{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)
_LATEX_STYLES = {"italic": "textit", "bold": "textbf", "raised": "textsuperscript"}


def as_csv(table: Table, document: Document) -> str:
    """One header row. A heading within the table becomes a first column."""
    above = [text for text, span in table.spanners for _ in range(span)] or [""] * len(table.header)
    header = [f"{top}: {name}" if top else name for top, name in zip(above, table.header, strict=True)]
    rows, group = [["Group"] * table.grouped + header], ""
    for row in table.rows:
        if len(row) == 1:
            group = row[0]
        else:
            rows.append([group] * table.grouped + list(row))
    if document.simulated:
        rows.append([document.warning])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_field(cell, document) for cell in row] for row in rows)
    return text.getvalue()


def csv_file(table: Table, document: Document) -> bytes:
    return as_csv(table, document).encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def as_latex(table: Table, document: Document) -> str:
    """A float, which suits two-column layouts too; a longtable only where a page could not hold it."""

    def tex(text: str) -> str:
        return "".join(map(_styled, document.spans(text)))

    columns = fit_columns(table)
    shares = [width / sum(columns.widths) for width in columns.widths]
    alignments = ["raggedleft" if flush else "raggedright" for flush in table.flush_right]
    specs = "{\n  " + "\n  ".join(map(_column, alignments, shares)) + "}"
    caption = rf"\caption{{{tex(table.title)}}}\label{{tab:{table.key}}}"
    size = rf"\fontsize{{{columns.font_size:g}}}{{{columns.font_size + 2:g}}}\selectfont"
    size += r"\setlength{\tabcolsep}{3pt}"
    head = [
        r"\toprule",
        *_spanner_lines([(tex(text), span) for text, span in table.spanners], shares),
        " & ".join(map(tex, table.header)) + r" \\",
        r"\midrule",
    ]

    def across(text: str) -> str:
        return rf"\multicolumn{{{len(shares)}}}{{{_column('raggedright', 1)}}}{{{text}}} \\"

    body = [
        across(rf"\textit{{{tex(row[0])}}}")
        if len(row) == 1
        else "\\quad " * table.grouped + " & ".join(map(tex, row)) + r" \\"
        for row in table.rows
    ]
    body.append(r"\bottomrule")
    if note := sentences(table.note, document.warning):
        body.append(across(rf"\textit{{Note.}} {tex(note)}"))
    if table.long:
        lines = [r"% Needs \usepackage{array,booktabs,longtable}", "{" + size, rf"\begin{{longtable}}{specs}"]
        lines += [rf"{caption}\\", *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}"]
    else:
        lines = [r"% Needs \usepackage{array,booktabs}", r"\begin{table*}", caption, size]
        lines += [rf"\begin{{tabular}}{specs}", *head, *body, r"\end{tabular}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def _field(cell: str, document: Document) -> str:
    text = document.plain(cell).replace(SPACE, " ")
    if isinstance(cell, Numeral):
        return (text if cell.value is None else text.replace(",", "")).replace(MINUS, "-")
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _styled(span: Span) -> str:
    text = span.text.translate(_LATEX)
    return f"\\{_LATEX_STYLES[span.style]}{{{text}}}" if span.style in _LATEX_STYLES else text


def _column(alignment: str, share: float) -> str:
    return rf">{{\{alignment}\arraybackslash}}p{{\dimexpr{share:.4f}\linewidth-2\tabcolsep}}"


def _spanner_lines(spanners: list[tuple[str, int]], shares: list[float]) -> list[str]:
    cells, rules, first = [], [], 1
    for text, span in spanners:
        column = _column("centering", sum(shares[first - 1 : first - 1 + span]))
        cells.append(rf"\multicolumn{{{span}}}{{{column}}}{{{text}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + span - 1}}}"] if text else []
        first += span
    return [" & ".join(cells) + r" \\", "".join(rules)] if spanners else []
