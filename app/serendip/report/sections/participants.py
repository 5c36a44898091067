"""Who took part, who was left out and why."""

from collections.abc import Iterator

from serendip.report.apa import count, equals, number, percent
from serendip.report.document import Figure, Heading, Paragraph
from serendip.report.figures.flow import Stage, flow_chart
from serendip.report.study import Blocks, Study
from serendip.report.text import capital, counted, listing, see, sentences, spelt, was

_REASONS = {
    "incomplete": "incomplete",
    "duplicate": "a later response by the same person",
    "straight_line": "the same answer to every statement",
    "attention_check": "a failed attention check",
    "too_fast": "finished in under {seconds:g} s",
    "manual": "excluded by the researcher",
    "outlier": "a multivariate outlier",
}


def participants(study: Study) -> Blocks:
    yield Heading("Participants")
    yield Paragraph(sentences(*_screening(study), *_demographics(study)))
    if text := sentences(*_outliers(study)):
        yield Paragraph(text)
    title = "Flow of participants"
    chart = flow_chart(_stages(study), _arms(study), title, study.facts.simulated)
    note = "Each exclusion is counted under the first rule that applied." * any(_exclusions(study).values())
    yield Figure("participant-flow", title, chart, note)


def _exclusions(study: Study) -> dict[str, int]:
    seconds = study.plan.screening.minimum_seconds
    excluded = study.analysis["sample"]["excluded"]
    return {_REASONS[reason].format(seconds=seconds): n for reason, n in excluded.items()}


def _screening(study: Study) -> Iterator[str]:
    sample, facts = study.analysis["sample"], study.facts
    received, analysed = sample["received"], sample["analysed"]
    if facts.declined:
        yield f"Consent was declined {counted(facts.declined, 'time')}."
    if facts.withdrawn:
        yield f"The answers of {counted(facts.withdrawn, 'person', 'people')} who withdrew were deleted."
    used = f"Of {counted(received, 'response')}, {spelt(analysed)} {was(analysed)} analysed"
    if analysed == received:
        used = f"There {was(received)} {counted(received, 'response')}, and none was excluded"
    yield f"{used} ({see('participant-flow')})."
    if analysed < received:
        reasons = (f"{reason} ({equals('n', count(n))})" for reason, n in _exclusions(study).items() if n)
        yield f"The reasons for exclusion, in the order applied, were: {'; '.join(reasons)}."
    rules = study.plan.screening
    kept = ["repeated responses"] * (not rules.duplicates) + ["straight-line answers"] * (
        not rules.straight_lines
    )
    if kept:
        yield f"{capital(listing(kept))} were not screened out."


def _demographics(study: Study) -> Iterator[str]:
    sample = study.analysis["sample"]
    if age := study.analysis.get("descriptives", {}).get("age"):
        mean, spread = equals("M", number(age["mean"], 1)), equals("SD", number(age["sd"], 1))
        yield (
            f"The {age['n']:,} who gave their age were {count(age['minimum'])} to {count(age['maximum'])} "
            f"years old ({mean}, {spread})."
        )
    for question, counts in sample["categories"].items():
        shares = {study.group(question, value): n for value, n in counts.items() if n}
        if shares and (silent := sample["analysed"] - sum(counts.values())):
            shares["no answer"] = silent
        if shares:
            parts = (
                f"{answer} ({_size(n)}, {percent(n / sample['analysed'])})" for answer, n in shares.items()
            )
            yield f"The answers on {study.name(question)} were: {'; '.join(parts)}."


def _outliers(study: Study) -> Iterator[str]:
    outliers = study.analysis.get("outliers")
    if not outliers:
        return
    before, flagged = outliers["before"], counted(outliers["flagged"], "response")
    yield (
        f"Mardia’s multivariate kurtosis was {number(before['kurtosis'])} (critical ratio "
        f"{number(before['critical_ratio'])})."
    )
    if outliers["rule"] == "p001":
        yield f"Outliers were those with a Mahalanobis distance significant at the 0.1% level: {flagged}."
    elif not (outliers["flagged"] or outliers["limit_reached"]):
        yield "Outliers are sought only when that ratio is above 1.96, so none was flagged."
    else:
        yield (
            "Outliers were flagged by Mahalanobis distance, farthest first, until the critical ratio was "
            f"at most 1.96 or 5% of the sample would be gone. This flagged {flagged}."
        )
    if outliers["flagged"]:
        yield f"Without them the critical ratio was {number(outliers['after']['critical_ratio'])}."
        yield (
            "They were left out of all main results."
            if outliers["dropped"]
            else "The main results include these responses."
        )


def _stages(study: Study) -> list[Stage]:
    sample, facts = study.analysis["sample"], study.facts
    losses = [f"{capital(reason)}: {n:,}" for reason, n in _exclusions(study).items() if n]
    excluded = [f"Excluded ({_size(sample['received'] - sample['analysed'])})", *losses]
    stages = [
        Stage(["Responses", _size(sample["received"])], excluded),
        Stage(["Analysed", _size(sample["analysed"])]),
    ]
    left = {"Declined consent": facts.declined, "Withdrew": facts.withdrawn}
    if gone := [f"{reason}: {n:,}" for reason, n in left.items() if n]:
        stages.insert(0, Stage(["Asked for consent", _size(sample["received"] + sum(left.values()))], gone))
    return stages


def _arms(study: Study) -> list[list[str]]:
    sample, checks = study.analysis["sample"], study.analysis.get("randomisation")
    assigned = checks["assignment"]["counts"] if checks else {}
    boxes = [
        [
            study.arm(arm),
            _size(sample["by_arm"][arm]),
            *([f"of {assigned[arm]:,} assigned"] if arm in assigned else []),
        ]
        for arm in study.in_order(sample["by_arm"])
    ]
    return (
        [*boxes, ["No algorithm", _size(sample["without_arm"])]] if boxes and sample["without_arm"] else boxes
    )


def _size(n: int) -> str:
    return equals("n", count(n))
