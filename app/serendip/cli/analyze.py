"""`serendip analyze`: the whole analysis of a file of responses, with no database."""

import os
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from serendip.cli.console import progress_bar, say
from serendip.cli.reading import MappingOption, ReadOption, source_of
from serendip.errors import SerendipError
from serendip.progress import portion
from serendip.report.media import FORMATS

if TYPE_CHECKING:
    from serendip.design.study import StudyDesign

commands = typer.Typer()

Outliers = StrEnum("Outliers", ["keep", "paper", "p001"])
PairwiseTest = StrEnum("PairwiseTest", ["mann_whitney", "dunn"])
Correction = StrEnum("Correction", ["bonferroni", "holm"])

_EXTENSIONS = ", ".join(f".{format}" for format in FORMATS)


def _file_option(help: str) -> Any:
    return typer.Option(exists=True, dir_okay=False, help=help)


@commands.command("analyze")
def analyze(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="One row for each response.")],
    out: Annotated[
        list[Path], typer.Option(metavar="FILE", dir_okay=False, help=f"The report: {_EXTENSIONS}. Repeats.")
    ],
    design: Annotated[Path | None, _file_option("The study's design in TOML. Default: the paper's.")] = None,
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    model: Annotated[Path | None, _file_option("Your own path model, in lavaan syntax.")] = None,
    moderator: Annotated[str | None, typer.Option(help="A scale or item. Default: curiosity.")] = None,
    cfa: Annotated[
        list[str] | None, typer.Option(metavar="SCALE", help="A scale to factor-analyse. Repeats.")
    ] = None,
    outliers: Annotated[Outliers | None, typer.Option(help="Keep outliers, or drop them by a rule.")] = None,
    pairwise_test: Annotated[PairwiseTest | None, typer.Option(help="For pairs of arms.")] = None,
    correction: Annotated[Correction | None, typer.Option(help="For the pairwise tests.")] = None,
    bootstrap: Annotated[int | None, typer.Option(min=0, help="Bootstrap samples. Default: 500.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The bootstrap's seed. Default: 1.")] = None,
    read: ReadOption = None,
    mapping: MappingOption = None,
) -> None:
    """Analyse a file of responses and write the report."""
    targets = {path: _format_of(path, (file, design, model, mapping)) for path in out}
    choices = {
        "model": model and text_of(model),
        "moderator": moderator,
        "cfa": cfa,
        "pairwise_test": pairwise_test and pairwise_test.value,
        "correction": correction and correction.value,
        "bootstrap": bootstrap,
        "seed": seed,
        "screening": outliers and {"outliers": outliers.value},
    }

    from serendip.results.plans import departures, with_changes

    planned = _planned(design, title)
    study = with_changes(planned, {name: value for name, value in choices.items() if value is not None})

    from serendip.design.facts import StudyFacts
    from serendip.report.formats import findings, render
    from serendip.stats.analysis import analyse
    from serendip.tabular.responses import read_responses

    responses = read_responses(source_of(file, read, mapping), study)
    for note in responses.notes:
        say(note)
    facts = StudyFacts(
        source=file.name,
        simulated=responses.simulated,
        notes=responses.notes,
        departures=departures(planned, study.analysis) if design else (),
    )
    contents = {}
    with progress_bar() as progress:
        analysis = analyse(responses.table, study, portion(progress, 0, 0.5))
        for done, (path, format) in enumerate(targets.items()):
            progress(0.5 + 0.5 * done / len(targets), f"Writing {path}")
            contents[path] = render(format, analysis, study, facts, responses.table)
    _write_whole(contents)
    for warning in analysis["warnings"]:
        say(f"Warning: {warning['message']}")
    for finding in findings(analysis, study, facts):
        typer.echo(f"- {finding}".encode())


def _format_of(path: Path, inputs: tuple[Path | None, ...]) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise SerendipError(f"The report's name, {path.name}, must end in one of {_EXTENSIONS}.")
    if not path.parent.is_dir():
        raise SerendipError(f"The folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise SerendipError(f"You may not write to the folder {path.parent}.")
    if path.exists() and any(given and path.samefile(given) for given in inputs):
        raise SerendipError(f"The report would replace {path}, which it is made from. Choose another name.")
    return format


def text_of(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SerendipError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not text.strip():
        raise SerendipError(f"{path} is empty.")
    return text


def _planned(path: Path | None, title: str | None) -> "StudyDesign":
    from serendip.design.document import read_design, revise
    from serendip.design.paper import paper_design

    design = read_design(path) if path else paper_design(tipi=True)
    return revise(design, title=title) if title else design


def _write_whole(contents: dict[Path, bytes]) -> None:
    """Every file is complete under another name before any takes its own."""
    with ExitStack() as cleanup:
        drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
        for path, draft in drafts.items():
            cleanup.callback(draft.unlink, missing_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
