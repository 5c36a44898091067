"""The questions that were asked, their scoring and their sources."""

import re
from collections.abc import Iterator
from itertools import cycle
from string import ascii_lowercase

from serendip.design.instruments import LIBRARY, PAPER_CITATION, RESQUE
from serendip.design.questionnaire import Choice, Likert, Number, Page, Question, Scale
from serendip.design.values import in_language
from serendip.report.apa import bounded, equals
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.study import Blocks, Study
from serendip.report.text import capital, counted, italic, listing, raised, see, sentences, spelt
from serendip.translations import ENGLISH

_RESQUE_CITATION = (
    "Pu, P., Chen, L., & Hu, R. (2011). A user-centric evaluation framework for recommender systems. In "
    "Proceedings of the 5th ACM Conference on Recommender Systems (pp. 157–164). "
    "https://doi.org/10.1145/2043932.2043962"
)
_AUTHOR_YEAR = re.compile(r"(?P<authors>[^()]+?)\.? \((?P<year>\d{4}[a-z]?)\)")
# What APA sets in italics: a journal with its volume, or the proceedings that hold a paper.
_SOURCE = re.compile(
    r"(?<=[.?!] )[^.?!]+, \d+(?=(?:\([\d–-]+\))?, \w+(?:[–-]\d+)?\.)|(?<=[.?!] In )[^.()]+(?= \(pp\.)"
)
_SURNAME = re.compile(r"(?:^|, (?:& )?| & )([^,&]+), (?:[A-Z]\.?[ -]?)+")


def measures(study: Study) -> Blocks:
    described = [text for page in _pages(study) if (text := sentences(*_describe(study, page)))]
    if described:
        yield Heading("Measures")
        yield Paragraph(
            sentences(*described, *_languages(study), f"{see('questionnaire')} gives the wording.")
        )


def references(study: Study) -> Blocks:
    citations = {PAPER_CITATION, *(page.citation for page in _pages(study) if page.citation)}
    if any(map(_is_resque, _pages(study))):
        citations.add(_RESQUE_CITATION)
    yield from (
        Paragraph(_SOURCE.sub(lambda found: italic(found[0]), citation), "reference")
        for citation in sorted(citations)
    )


def questionnaire(study: Study) -> Blocks:
    asked = [(page, [q for q in page.questions if _present(study, q)]) for page in _pages(study)]
    labellings = dict.fromkeys(
        _labels(q) for _, questions in asked for q in questions if isinstance(q, Likert)
    )
    # A letter ties each range to its labels in the note.
    letters = {labels: raised(letter) for labels, letter in zip(labellings, cycle(ascii_lowercase))}
    turned = {item for scale in study.design.scales for item in scale.reversed}
    rows: list[list[str]] = []
    for page, questions in asked:
        rows.append([in_language(page.title)])
        rows += [
            [study.label(q.name) + " (R)" * (q.name in turned), in_language(q.text), _answers(q, letters)]
            for q in questions
        ]
    note = sentences(
        "" if study.run_here else "This is the wording that the analysis assumes; the data do not record it.",
        "(R) marks an item that is reverse-scored."
        * any(q.name in turned for _, questions in asked for q in questions),
        *(f"{letter}\u00a0{labels}." for labels, letter in letters.items()),
    )
    if rows:
        yield Table("questionnaire", "The questionnaire", ["Variable", "Wording", "Answers"], rows, note)


def _present(study: Study, question: Question) -> bool:
    """A file from elsewhere may lack some of the design's questions."""
    analysis = study.analysis
    seen = {*analysis.get("likert", {}), *analysis.get("descriptives", {}), *analysis["sample"]["categories"]}
    scored = (scale.items for scale in study.design.scales if scale.name in seen)
    return study.run_here or question.name in seen or any(question.name in items for items in scored)


def _pages(study: Study) -> list[Page]:
    return [page for page in study.design.page_order if any(_present(study, q) for q in page.questions)]


def _is_resque(page: Page) -> bool:
    return page.citation == RESQUE.page.citation


def _describe(study: Study, page: Page) -> Iterator[str]:
    items = [q for q in page.questions if isinstance(q, Likert) and q.expected is None and _present(study, q)]
    names = {item.name for item in items}
    scales = [scale for scale in study.design.scales if names & set(scale.items)]
    if items:
        what = (
            "Perceptions of the recommendation"
            if page.shows_item
            else study.names(s.name for s in scales or items)
        )
        verb = "were" if page.shows_item or len(scales or items) > 1 else "was"
        points = listing((f"{n}-point" for n in sorted({item.points for item in items})), "or")
        order = ", in random order" if page.shuffle and study.run_here else ""
        yield (
            f"{capital(what)} {verb} measured by {counted(len(items), 'item')} with {points} "
            f"response scales{order}{_source(page, items)}."
        )
    yield from _scoring(study, scales)
    checks = [q for q in page.questions if isinstance(q, Likert) and q.expected is not None]
    if checks:
        yield f"The page also held {counted(len(checks), 'attention check')}."


def _source(page: Page, items: list[Likert]) -> str:
    """A published instrument gets the credit only for the items that are its own, word for word."""
    if not page.citation:
        return ""
    cited = (
        "Chen et al., 2019, based on ResQue; Pu et al., 2011" if _is_resque(page) else _in_text(page.citation)
    )
    published = {
        in_language(question.text)
        for instrument in LIBRARY.values()
        if instrument.page.citation == page.citation
        for question in instrument.page.questions
    }
    own = sum(in_language(item.text) not in published for item in items) if published else 0
    if not own:
        return f" ({cited})"
    if own == len(items):
        return f", worded for this study after a published instrument ({cited})"
    return f": {spelt(len(items) - own)} published ({cited}) and {spelt(own)} worded for this study"


def _scoring(study: Study, scales: list[Scale]) -> Iterator[str]:
    if len(scales) > 1 and all(len(scale.items) == 2 for scale in scales):
        yield "Each score is the mean of two items, after any reverse scoring."
        return
    for scale in scales:
        name, quality = study.name(scale.name), study.analysis.get("scales", {}).get(scale.name)
        if len(scale.items) == 1:
            reverse = ", reverse-scored" * bool(scale.reversed)
            yield f"{capital(name)} is {study.name(scale.items[0])}{reverse}."
            continue
        turned = f", {spelt(len(scale.reversed))} of them reverse-scored" if scale.reversed else ""
        alpha = f" (Cronbach’s {equals('α', bounded(quality['alpha']))})" if quality else ""
        yield f"The {name} score is the mean of {counted(len(scale.items), 'item')}{turned}{alpha}."


def _languages(study: Study) -> Iterator[str]:
    if study.run_here and study.design.languages != (ENGLISH,):
        yield (
            f"The survey was offered in {listing(map(_language_name, study.design.languages))}. Serendip’s "
            "built-in translations are model-translated and have not been validated."
        )


def _language_name(tag: str) -> str:
    from babel import Locale

    names = Locale(ENGLISH).languages
    return str(names.get(tag.replace("-", "_"), tag))


def _in_text(citation: str) -> str:
    """The short form of an APA reference. Any other text is cited whole."""
    match = _AUTHOR_YEAR.match(citation)
    if not match:
        return citation.rstrip(".")
    surnames = _SURNAME.findall(match["authors"]) or [match["authors"]]
    authors = f"{surnames[0]} et al." if len(surnames) > 2 else " & ".join(surnames)
    return f"{authors}, {match['year']}"


def _labels(question: Likert) -> str:
    anchors = enumerate(map(in_language, question.anchors), start=1)
    return ", ".join(f"{point}\u00a0=\u00a0{anchor}" for point, anchor in anchors)


def _answers(question: Question, letters: dict[str, str]) -> str:
    match question:
        case Likert():
            check = "" if question.expected is None else f"; must be {question.expected}"
            return f"1–{question.points}\u00a0{letters[_labels(question)]}{check}"
        case Choice():
            return "; ".join(in_language(option.text) for option in question.options)
        case Number():
            return f"{question.minimum:,.10g} to {question.maximum:,.10g}"
    return "Free text"
