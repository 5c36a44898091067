"""Path models written in lavaan's syntax: `~` regressions, `=~` loadings and `~~` covariances."""

import re
from dataclasses import dataclass

from serendip.errors import SerendipError

_STATEMENT = re.compile(r"(?P<left>[^~=]+)(?P<operator>=~|~~|~)(?P<right>[^~]+)")
_VARIABLE = re.compile(r"[A-Za-z][A-Za-z0-9_.]*")


class ModelError(SerendipError, ValueError):
    """The model cannot be read, or does not fit the study."""


@dataclass(frozen=True)
class ModelSpec:
    regressions: dict[str, tuple[str, ...]]
    loadings: dict[str, tuple[str, ...]]
    covariances: tuple[tuple[str, str], ...]

    @property
    def observed(self) -> tuple[str, ...]:
        names = [name for effect, causes in self.regressions.items() for name in (*causes, effect)]
        names += [name for group in (*self.loadings.values(), *self.covariances) for name in group]
        return tuple(name for name in dict.fromkeys(names) if name not in self.loadings)


def parse_model(syntax: str) -> ModelSpec:
    pairs: dict[str, dict[str, dict[str, None]]] = {"~": {}, "=~": {}, "~~": {}}
    for line in re.split(r"[;\n]", re.sub(r"#.*", "", syntax)):
        if not line.strip():
            continue
        statement = _STATEMENT.fullmatch(line)
        if not statement:
            raise ModelError(f"'{line.strip()}' is not a statement such as 'y ~ x1 + x2'")
        for left in _variables(statement["left"]):
            known = pairs[statement["operator"]].setdefault(left, {})
            known.update(dict.fromkeys(_variables(statement["right"])))
    return ModelSpec(
        regressions={effect: tuple(causes) for effect, causes in pairs["~"].items()},
        loadings={factor: tuple(items) for factor, items in pairs["=~"].items()},
        covariances=tuple((left, right) for left, rights in pairs["~~"].items() for right in rights),
    )


def check_model(syntax: str, variables: tuple[str, ...]) -> ModelSpec:
    """The model, if it reads and names only these variables."""
    model = parse_model(syntax)
    for name in model.observed:
        if name not in variables:
            raise ModelError(f"the model names '{name}', which is not a variable of this study")
    return model


def _variables(side: str) -> list[str]:
    names = [term.strip() for term in side.split("+")]
    for name in names:
        if not _VARIABLE.fullmatch(name):
            raise ModelError(f"'{name}' is not a variable name")
    return names
