"""The bundle as a zip file. The same study gives the same bytes."""

import io
import zipfile
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from serendip.design.document import design_from_data, design_to_toml
from serendip.errors import ConflictError
from serendip.report.bundle.data import AGE, AGE_BAND, publishable
from serendip.report.bundle.r_script import r_value, script_inputs
from serendip.report.document import SIMULATED
from serendip.report.record import public_design, record
from serendip.report.study import Study
from serendip.report.text import printable
from serendip.resources import TEMPLATES
from serendip.tabular.codebook import codebook_csv
from serendip.tabular.export import csv_pieces


def bundle(study: Study, responses: pd.DataFrame) -> bytes:
    design, facts = study.design, study.facts
    data = publishable(responses, design, facts.simulated)
    sample = study.analysis["sample"]
    if (len(data), int(data["exclusion"].isna().sum())) != (sample["received"], sample["analysed"]):
        raise ConflictError("These are not the responses that the report was made from. Run it again.")
    warning = SIMULATED if facts.simulated else ""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES / "report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["r"] = r_value
    about = {"title": design.title, "warning": warning, "banded": AGE_BAND in data, "notes": facts.notes}
    files: dict[str, str | bytes] = {
        "README.txt": printable(templates.get_template("bundle/README.txt").render(about)),
        "data.csv": b"".join(csv_pieces([data], design)),
        "codebook.csv": codebook_csv(design, data.columns),
        "design.toml": (warning and f"# {warning}\n")
        + design_to_toml(design_from_data(public_design(design))),
        "report.json": record(_without_private_numbers(study, data), design, facts),
        "analysis.R": templates.get_template("bundle/analysis.R").render(
            script_inputs(study, set(data.columns)), warning=warning
        ),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.comment = warning.encode()
        for name, text in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _without_private_numbers(study: Study, data: pd.DataFrame) -> dict[str, Any]:
    """The least and the greatest of a withheld answer would each be one person's own."""
    withheld = study.design.questions.keys() - {*data.columns, AGE}
    analysis = dict(study.analysis)
    if described := study.analysis.get("descriptives"):
        analysis["descriptives"] = {name: row for name, row in described.items() if name not in withheld}
    return analysis
