"""The opening page: what was found, what to be careful of, and what is missing."""

from serendip.report.document import Bullets, Heading, Paragraph
from serendip.report.sections.cautions import cautions, not_computed
from serendip.report.sections.exploratory import exploratory_findings
from serendip.report.sections.findings import main_findings
from serendip.report.study import Blocks, Study


def summary(study: Study) -> Blocks:
    if not study.run_here:
        status = (
            "The analysis plan was chosen when these responses were analysed; it was not frozen beforehand."
        )
    elif study.facts.departures:
        status = "The plan was frozen at launch, but this analysis departs from it as listed below."
    else:
        status = "These analyses were fixed before the first participant took part."
    if "path_model" in study.analysis:
        status += " Each β is standardised, and holds the other predictors constant."
    parts = {
        "Planned analyses" if study.run_here else "Main analyses": (status, main_findings(study)),
        "Exploratory analyses": (
            "These were not planned. Whatever they find needs a new sample to confirm it.",
            exploratory_findings(study),
        ),
        "Reasons for caution": ("", cautions(study)),
        "Notes on the data": ("", list(study.facts.notes)),
        "What could not be computed": ("", not_computed(study)),
    }
    for title, (introduction, items) in parts.items():
        if items:
            yield Heading(title)
            if introduction:
                yield Paragraph(introduction)
            yield Bullets(items)
