"""The JSON report: the analysis, and what it was made from and with."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from serendip.design.document import design_to_data
from serendip.design.facts import StudyFacts
from serendip.design.study import StudyDesign

_LIBRARIES = ("serendip", "numpy", "scipy", "pandas", "semopy")
WITHHELD = "https://withheld.invalid/"


def versions(analysis: Mapping[str, Any]) -> dict[str, str]:
    """The software that computed the numbers. A stored report keeps its own, whatever is installed now."""
    if "versions" in analysis:
        return dict(analysis["versions"])
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def record(analysis: Mapping[str, Any], design: StudyDesign, facts: StudyFacts) -> bytes:
    data = {"title": design.title, "simulated": facts.simulated} | dict(analysis)
    data |= {
        "title": design.title,
        "simulated": facts.simulated,
        "facts": facts.model_dump(mode="json"),
        "design": public_design(design),
        "versions": versions(analysis),
    }
    return json.dumps(data, ensure_ascii=False, allow_nan=False, indent=1).encode() + b"\n"


def public_design(design: StudyDesign) -> dict[str, Any]:
    """Without the addresses of services and panels, which can hold keys and completion codes."""
    data = design_to_data(design)
    for owner in (*data["arms"], data["recruiting"].get("panel", {})):
        owner.update({name: WITHHELD for name in owner if name.endswith("url")})
    return data
