"""Models written in lavaan's syntax: `~` regressions, `=~` loadings, `~~` covariances, `:=` and `==`."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from serendip.errors import SerendipError

MAX_CHARACTERS = 20_000
MAX_VARIABLES = 120
MAX_TERMS = 1000
MAX_DEFINITION_CHARACTERS = 400
FUNCTIONS = ("abs", "exp", "log", "sqrt")

_NAME = re.compile(r"(?<![\w.])[A-Za-z][A-Za-z0-9_.]*")
_NUMBER = re.compile(r"-?(\d{1,9}(\.\d*)?|\.\d+)([eE]-?\d)?")
_OPERATOR = re.compile(r"~\*~|=\s?~|~\s?~|<~|:=|==|[~<>|]")
_R_STRING = re.compile(r"""\A(\s*+)(?:[\w.]+\s*(?:<-|=)(\s*))?(['"])([^'"]*)\3\s*\Z""")
_UNSUPPORTED = {
    "<~": "composites (<~) are not supported; make a scale of these items instead",
    "<": "inequality constraints are not supported",
    ">": "inequality constraints are not supported",
    "|": "thresholds (|) are not supported, since answers are treated as numbers",
    "~*~": "scaling factors (~*~) are not supported",
}
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.USub, ast.Load)


class ModelError(SerendipError, ValueError):
    """The model cannot be read, or does not fit the study."""


@dataclass(frozen=True)
class Term:
    left: str
    operator: str
    right: str
    fixed: float | None = None
    freed: bool = False
    label: str | None = None
    line: int = 0

    @property
    def key(self) -> tuple[str, ...]:
        pair = sorted((self.left, self.right)) if self.operator == "~~" else (self.left, self.right)
        return (self.operator, *pair)


@dataclass(frozen=True)
class Definition:
    """`name := expression`. The tree holds only arithmetic, and its `_0`, `_1`, … stand for `labels`."""

    name: str
    expression: str
    tree: ast.expr
    labels: tuple[str, ...]


@dataclass(frozen=True)
class ModelSpec:
    terms: tuple[Term, ...]
    definitions: tuple[Definition, ...] = ()
    equalities: tuple[tuple[str, str], ...] = ()

    @cached_property
    def regressions(self) -> dict[str, tuple[str, ...]]:
        return self._by_left("~")

    @cached_property
    def loadings(self) -> dict[str, tuple[str, ...]]:
        return self._by_left("=~")

    @property
    def covariances(self) -> tuple[tuple[str, str], ...]:
        return tuple((term.left, term.right) for term in self.terms if term.operator == "~~")

    @cached_property
    def observed(self) -> tuple[str, ...]:
        names = [name for effect, causes in self.regressions.items() for name in (*causes, effect)]
        names += [name for group in (*self.loadings.values(), *self.covariances) for name in group]
        return tuple(name for name in dict.fromkeys(names) if name not in self.loadings)

    @property
    def paths(self) -> tuple[tuple[str, str], ...]:
        """The regressions, as (cause, effect)."""
        return tuple((cause, effect) for effect, causes in self.regressions.items() for cause in causes)

    @property
    def causal_order(self) -> tuple[str, ...]:
        """The variables that have or are causes, each after its own."""
        sorter = TopologicalSorter(self.regressions)
        for factor, indicators in self.loadings.items():
            for indicator in indicators:
                sorter.add(indicator, factor)
        return tuple(sorter.static_order())

    @property
    def syntax(self) -> str:
        lines = [
            f"{left} {operator} {' + '.join(map(_written, terms))}"
            for (left, operator), terms in groupby(self.terms, lambda term: (term.left, term.operator))
        ]
        lines += [f"{first} == {second}" for first, second in self.equalities]
        return "\n".join(lines + [f"{each.name} := {each.expression}" for each in self.definitions])

    def _by_left(self, operator: str) -> dict[str, tuple[str, ...]]:
        sides: dict[str, list[str]] = {}
        for term in self.terms:
            if term.operator == operator:
                sides.setdefault(term.left, []).append(term.right)
        return {left: tuple(rights) for left, rights in sides.items()}


@lru_cache(maxsize=32)
def parse_model(syntax: str) -> ModelSpec:
    if len(syntax) > MAX_CHARACTERS:
        raise ModelError(f"a model may have at most {MAX_CHARACTERS:,} characters")
    terms: dict[tuple[str, ...], Term] = {}
    later = []
    for line, left, operator, right in _statements(syntax):
        if operator in (":=", "=="):
            later.append((line, left, operator, right))
            continue
        for term in _terms(line, left, operator, right):
            terms[term.key] = _merged(terms.get(term.key, term), term)
            if len(terms) > MAX_TERMS:
                raise ModelError(f"a model may have at most {MAX_TERMS:,} terms")
    labels = [term.label for term in terms.values() if term.label]
    equalities = [_equality(line, left, right, labels) for line, left, op, right in later if op == "=="]
    definitions = []
    for line, left, operator, right in later:
        if operator == ":=":
            definitions.append(_definition(line, left, right, labels))
            labels.append(left)
    model = ModelSpec(tuple(terms.values()), tuple(definitions), tuple(equalities))
    _check_structure(model)
    return model


def check_model(syntax: str, variables: tuple[str, ...]) -> ModelSpec:
    """The model, if it reads and names only these variables."""
    model = parse_model(syntax)
    for term in model.terms:
        if term.operator == "=~" and term.left in variables:
            raise ModelError(
                f"line {term.line}: '{term.left}' is already a variable of this study; give the latent "
                f"variable another name, such as '{term.left}_factor'"
            )
        for name in (term.left, term.right):
            if name not in variables and name not in model.loadings:
                close = get_close_matches(name.lower(), (*variables, *model.loadings), n=1)
                raise ModelError(
                    f"line {term.line}: the model names '{name}', which is not a variable of this study"
                    + (f" (did you mean '{close[0]}'?)" if close else "")
                )
    return model


def _statements(syntax: str) -> Iterator[tuple[int, str, str, str]]:
    for line, text in _joined_lines(syntax):
        operators = [re.sub(r"\s", "", found) for found in _OPERATOR.findall(text)]
        if re.match(r"(group|level)\s*:", text):
            raise ModelError(f"line {line}: blocks are not supported; list groups in the analysis plan")
        if "->" in text or "<-" in text or not operators:
            raise ModelError(f"line {line}: '{text[:80]}' is not a statement such as 'y ~ x1 + x2'")
        if operators[0] in _UNSUPPORTED:
            raise ModelError(f"line {line}: {_UNSUPPORTED[operators[0]]}")
        if len(operators) > 1:
            raise ModelError(f"line {line}: this holds two statements, or the one before ends in '+'")
        left, right = _OPERATOR.split(text)
        yield line, left.strip(), operators[0], right.strip()


def _joined_lines(syntax: str) -> list[tuple[int, str]]:
    """Statements with their first line, without comments or the R string that they were copied in."""
    bare = "\n".join(re.split(r"[#!]", line)[0] for line in syntax.removeprefix("\ufeff").splitlines())
    statements: list[tuple[int, str]] = []
    for number, line in enumerate(_R_STRING.sub(r"\1\2\4", bare).split("\n"), start=1):
        for text in filter(None, map(str.strip, line.split(";"))):
            if statements and (text[0] in "+*~=" or statements[-1][1][-1] in "+*~=-/("):
                statements[-1] = (statements[-1][0], f"{statements[-1][1]} {text}")
            else:
                statements.append((number, text))
    return statements


def _terms(line: int, left: str, operator: str, right: str) -> Iterator[Term]:
    for name in left.split("+"):
        for written in right.split("+"):
            *modifiers, variable = (part.strip() for part in written.split("*"))
            term = Term(_variable(line, name.strip()), operator, _variable(line, variable), line=line)
            for modifier in modifiers:
                term = _modified(term, modifier)
            yield term


def _variable(line: int, name: str) -> str:
    if _NAME.fullmatch(name):
        return name
    if not name:
        raise ModelError(f"line {line}: a variable is missing beside a '+' or an operator")
    if name == "1":
        raise ModelError(f"line {line}: intercepts (~ 1) are not supported; leaving them out changes no path")
    if ":" in name:
        raise ModelError(f"line {line}: for the product '{name}', set a moderator in the analysis plan")
    hint = "; join variables with '+'" if re.search(r"[\s,]", name) else ""
    raise ModelError(f"line {line}: '{name[:80]}' is not a variable name{hint}")


def _modified(term: Term, modifier: str) -> Term:
    bare = modifier.strip("() ")
    if modifier == "NA":
        return replace(term, freed=True)
    if _NUMBER.fullmatch(bare):
        return replace(term, fixed=float(bare))
    if _NAME.fullmatch(modifier):
        return replace(term, label=modifier)
    if re.fullmatch(r"start\([^()]*\)", modifier):
        return term
    raise ModelError(f"line {term.line}: '{modifier[:80]}*' is not supported; use a number, a label or NA")


def _merged(first: Term, second: Term) -> Term:
    """A term may be repeated to give it a second modifier, as in `NA*x + a*x`."""
    for values in ({first.fixed, second.fixed}, {first.label, second.label}):
        if len(values - {None}) > 1:
            raise ModelError(f"line {second.line}: this contradicts what line {first.line} says of the term")
    fixed = second.fixed if first.fixed is None else first.fixed
    return replace(first, fixed=fixed, freed=first.freed or second.freed, label=first.label or second.label)


def _equality(line: int, left: str, right: str, labels: list[str]) -> tuple[str, str]:
    if left not in labels or right not in labels:
        raise ModelError(f"line {line}: '==' needs one of the model's labels on each side, as in 'a == b'")
    return left, right


def _definition(line: int, name: str, expression: str, labels: list[str]) -> Definition:
    if _variable(line, name) in labels:
        raise ModelError(f"line {line}: the label '{name}' is already in use")
    if len(expression) > MAX_DEFINITION_CHARACTERS:
        raise ModelError(f"line {line}: a definition may have at most {MAX_DEFINITION_CHARACTERS} characters")
    used = [word for word in dict.fromkeys(_NAME.findall(expression)) if word not in FUNCTIONS]
    if unknown := [word for word in used if word not in labels]:
        raise ModelError(f"line {line}: '{unknown[0]}' is not a label; give one to a path as in 'y ~ a*x'")
    numbered = _NAME.sub(lambda word: f"_{used.index(word[0])}" if word[0] in used else word[0], expression)
    try:
        tree = ast.parse(numbered.replace("^", "**"), mode="eval").body
    except (SyntaxError, ValueError):
        tree = None
    if (
        tree is None
        or re.search(r"(?<![\w.])_|[^\w\s.+\-*/^()]", expression, re.ASCII)
        or not _is_plain(tree)
    ):
        raise ModelError(f"line {line}: '{expression[:80]}' is not arithmetic such as 'a*b + c'")
    return Definition(name, expression, tree, tuple(used))


def _is_plain(node: ast.AST) -> bool:
    """Whether it is made of labels, numbers, arithmetic and the known functions alone."""
    match node:
        case ast.Call(func=ast.Name(id=function), args=[argument], keywords=[]):
            return function in FUNCTIONS and _is_plain(argument)
        case ast.Name(id=name):
            return name not in FUNCTIONS
        case ast.Constant(value=int() | float() as number):
            return abs(number) < 1e100
    return isinstance(node, _ARITHMETIC) and all(map(_is_plain, ast.iter_child_nodes(node)))


def _check_structure(model: ModelSpec) -> None:
    if len(model.observed) + len(model.loadings) > MAX_VARIABLES:
        raise ModelError(f"a model may have at most {MAX_VARIABLES} variables")
    for term in model.terms:
        if term.operator == "~" and term.left in model.loadings.get(term.right, ()):
            raise ModelError(f"line {term.line}: '{term.left}' is already an indicator of '{term.right}'")
    try:
        model.causal_order  # noqa: B018 - raises on a loop
    except CycleError as error:
        loop = error.args[1]
        line = max(t.line for t in model.terms if t.operator != "~~" and {t.left, t.right} <= set(loop))
        raise ModelError(f"line {line}: {' -> '.join(loop)} is a loop, and loops are not supported") from None


def _written(term: Term) -> str:
    """lavaan takes one modifier at a time, so a term with two is written twice."""
    fixed = None if term.fixed is None else repr(term.fixed).removesuffix(".0")
    modifiers = [modifier for modifier in (fixed or (term.freed and "NA"), term.label) if modifier]
    return " + ".join(f"{modifier}*{term.right}" for modifier in modifiers) or term.right
