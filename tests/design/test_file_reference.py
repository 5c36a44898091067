import re

from serendip.design.document import design_from_toml
from serendip.design.study import StudyDesign
from tests.support.outside import ROOT

REFERENCE = (ROOT / "docs/design-file.md").read_text(encoding="utf-8")


def test_the_example_is_a_valid_design():
    example = re.search(r"```toml\n(.*?)```", REFERENCE, re.DOTALL)[1]
    assert design_from_toml(example).perceptions == ("trust", "watch")


def test_every_key_is_documented():
    schema = StudyDesign.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())}
    assert {key for key in keys if f"`{key}`" not in REFERENCE} == set()
