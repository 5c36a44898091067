"""The reference page at /api/docs, drawn from the OpenAPI description with no script or outside file."""

import json
from dataclasses import dataclass
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse

from serendip.web.templating import create_environment

Schema = dict[str, Any]
_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "maxLength": "up to {} characters",
    "maxItems": "up to {} entries",
}


@dataclass(frozen=True)
class Part:
    """A piece of a type's description, which may name another schema."""

    text: str
    is_schema: bool = False


def describe_type(schema: Schema) -> list[Part]:
    if "$ref" in schema:
        return [Part(schema["$ref"].rpartition("/")[2], is_schema=True)]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return [part for choice in choices for part in (Part(" or "), *describe_type(choice))][1:]
    if "enum" in schema or "const" in schema:
        return [Part(" | ".join(json.dumps(value) for value in schema.get("enum", [schema.get("const")])))]
    if schema.get("type") == "array":
        return [Part("list of "), *describe_type(schema.get("items", {})), *_limits(schema)]
    return [Part(schema.get("format") or schema.get("type", "any")), *_limits(schema)]


def _limits(schema: Schema) -> list[Part]:
    limits = [
        text.format(f"{schema[key]:,.12g}")
        for key, text in _LIMITS.items()
        if key in schema and schema[key] < 1e12
    ]
    return [Part(f" ({', '.join(limits)})")] if limits else []


def example_of(schema: Schema, schemas: dict[str, Schema]) -> Any:
    """A body made of the examples that its fields give, or None if they give none."""
    if schema.get("examples"):
        return schema["examples"][0]
    if "$ref" in schema:
        return example_of(schemas[schema["$ref"].rpartition("/")[2]], schemas)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return example_of(choices[0], schemas)
    if "items" in schema:
        entry = example_of(schema["items"], schemas)
        return None if entry is None else [entry]
    fields = {name: example_of(field, schemas) for name, field in schema.get("properties", {}).items()}
    return {name: value for name, value in fields.items() if value is not None} or None


def reference_page(request: Request) -> HTMLResponse:
    description = request.app.openapi()
    schemas = description["components"]["schemas"]
    sections: dict[str, list[Schema]] = {}
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            sections.setdefault(operation["tags"][0], []).append(
                {**operation, "method": method, "path": path}
            )

    def example(schema: Schema) -> str:
        value = example_of(schema, schemas)
        return "" if value is None else json.dumps(value, indent=2, ensure_ascii=False)

    template = create_environment().get_template("api/reference.html")
    return HTMLResponse(
        template.render(
            info=description["info"],
            sections=dict(sorted(sections.items())),
            schemas=schemas,
            describe_type=describe_type,
            example=example,
        )
    )
