"""The path diagram of any model, spread out until no label touches another or a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from serendip.report.figures import canvas as ink
from serendip.report.figures.axes import legend, shortened
from serendip.report.figures.canvas import Canvas, Drawing, Point
from serendip.report.figures.layout import Array, arrange
from serendip.report.figures.routing import Box, place_labels, route
from serendip.report.metrics import text_width, wrap

_NAME_SIZE, _LABEL_SIZE = 10.0, 9.5
_LINE = 11.5
_MARGIN = 4
_CLEARANCE = 4.5  # a line that came closer to a number would read as its minus sign, or hide one
_TIDY_TRIES = 4


@dataclass(frozen=True)
class Node:
    name: str
    label: str
    details: tuple[str, ...] = ()
    latent: bool = False


@dataclass(frozen=True)
class Note:
    """One line of a path's label."""

    text: str
    colour: str = ink.INK
    background: str = ink.WHITE
    bold: bool = False


@dataclass(frozen=True)
class Edge:
    cause: str
    effect: str
    notes: tuple[Note, ...]
    strength: float = 0
    faint: bool = False
    two_headed: bool = False


@dataclass(frozen=True)
class Scene:
    boxes: list[Box]
    routes: list[Array]
    labels: list[Box]


def path_diagram(
    nodes: Sequence[Node],
    edges: Sequence[Edge],
    keys: Sequence[tuple[Note, str]],
    description: str,
    simulated: bool,
) -> Drawing:
    """`keys` explain the kinds of label below the diagram."""
    scene = compose(nodes, edges)
    canvas = Canvas()
    for edge, points in zip(edges, scene.routes, strict=True):
        _draw_edge(canvas, edge, points)
    for node, box in zip(nodes, scene.boxes, strict=True):
        _draw_node(canvas, node, box)
    for edge, label in zip(edges, scene.labels, strict=True):
        _draw_notes(canvas, edge.notes, label)
    right, bottom = _corners(scene).max(0) + _MARGIN
    width = max(right, 300 if keys else 0)
    if keys:
        room = max(_notes_size([note])[0] for note, _ in keys)
        entries = [(meaning, partial(_draw_key, canvas, note, room)) for note, meaning in keys]
        bottom = legend(canvas, (_MARGIN, bottom + 14), width - _MARGIN, entries, room)
    return canvas.finish(width, bottom, description, simulated)


def compose(nodes: Sequence[Node], edges: Sequence[Edge]) -> Scene:
    index = {node.name: number for number, node in enumerate(nodes)}
    links = [(index[edge.cause], index[edge.effect]) for edge in edges]
    directed = tuple(link for link, edge in zip(links, edges, strict=True) if not edge.two_headed)
    cells = np.array(arrange(len(nodes), directed))
    sizes = np.array([_node_size(node) for node in nodes])
    label_sizes = [_notes_size(edge.notes) for edge in edges]
    columns = cells[:, 0].max()
    widest, tallest = sizes.max(0)
    # A short model gets room for a label between columns; a long one steps down the page instead.
    gap = np.clip((500 - widest) / max(columns, 1) - widest, 6, 90)
    pitch = np.array([widest + gap, max(tallest / 2 + 6, 40 if columns > 3 else 34)])
    curved = [e.two_headed or (link[::-1] in directed) for link, e in zip(links, edges, strict=True)]
    # Labels keep their size while everything else moves apart, so this ends.
    for attempt in count():
        spread = np.array([1.03, 1.09]) ** (attempt % _TIDY_TRIES) * 1.2 ** max(0, attempt // _TIDY_TRIES - 1)
        boxes = [
            Box(tuple(cell * pitch * spread), tuple(size), node.latent)
            for node, cell, size in zip(nodes, cells, sizes, strict=True)
        ]
        routes = [
            route(boxes[a], boxes[b], [box for i, box in enumerate(boxes) if i not in (a, b)], bent)
            for (a, b), bent in zip(links, curved, strict=True)
        ]
        if labels := place_labels(routes, label_sizes, boxes, tidy=attempt < _TIDY_TRIES):
            break
    return _at_origin(Scene(boxes, routes, labels or []))


def _corners(scene: Scene) -> Array:
    corners = [
        np.array(box.centre) + side * np.array(box.size) / 2
        for box in (*scene.boxes, *scene.labels)
        for side in (-1, 1)
    ]
    return np.vstack([*corners, *scene.routes])


def _at_origin(scene: Scene) -> Scene:
    shift = _MARGIN - _corners(scene).min(0)

    def moved(boxes: list[Box]) -> list[Box]:
        return [Box(tuple(shift + box.centre), box.size, box.oval) for box in boxes]

    return Scene(moved(scene.boxes), [points + shift for points in scene.routes], moved(scene.labels))


def _name_lines(node: Node) -> list[str]:
    lines = wrap(node.label, 80, _NAME_SIZE)
    return [*lines[:3], shortened(" ".join(lines[3:]), 80, _NAME_SIZE)] if len(lines) > 4 else lines


def _node_size(node: Node) -> Point:
    lines = [*_name_lines(node), *node.details]
    width = max(80, *(text_width(line, _NAME_SIZE) for line in lines)) + 7
    height = max(2, len(lines)) * _LINE + 10
    return (width * 1.12, height * 1.4) if node.latent else (width, height)


def _notes_size(notes: Sequence[Note]) -> Point:
    widest = max(text_width(note.text, _LABEL_SIZE, note.bold) for note in notes)
    return widest + 2 * (_CLEARANCE if len(notes) == 1 else 1.5), len(notes) * _LINE


def _draw_edge(canvas: Canvas, edge: Edge, points: Array) -> None:
    colour = "#8c8c8c" if edge.faint or edge.two_headed else "#3d3d3d"
    width = 0.6 + 2.6 * min(abs(edge.strength), 0.6)
    head = 5.5 + 1.5 * width
    ends = [points, points[::-1]] if edge.two_headed else [points]
    shaft = points
    for line in ends:
        canvas.arrowhead(line[-min(4, len(line))], line[-1], colour, head)
        shaft = shaft[np.hypot(*(shaft - line[-1]).T) > head * 0.6]
    canvas.line([*shaft[:-1:8], *shaft[-1:]], colour, width, "4 3" if edge.faint else "")


def _draw_node(canvas: Canvas, node: Node, box: Box) -> None:
    (x, y), (width, height) = box.centre, box.size
    fill = ink.PALE_BLUE if node.details else ink.WHITE
    if node.latent:
        canvas.ellipse(box.centre, box.size, fill, ink.INK)
    else:
        canvas.box((x - width / 2, y - height / 2), box.size, fill, ink.INK, 1.5)
    canvas.lines_of_text(box.centre, [*_name_lines(node), *node.details], size=_NAME_SIZE)


def _draw_notes(canvas: Canvas, notes: Sequence[Note], label: Box) -> None:
    (x, y), (width, height) = label.centre, label.size
    for row, note in enumerate(notes):
        top = y - height / 2 + row * _LINE
        outline = None if note.background == ink.WHITE else note.colour
        canvas.box((x - width / 2, top), (width, _LINE), note.background, outline, 2)
        canvas.text(
            (x, top + _LINE / 2), note.text, "middle", size=_LABEL_SIZE, fill=note.colour, bold=note.bold
        )


def _draw_key(canvas: Canvas, note: Note, room: float, at: Point) -> None:
    _draw_notes(canvas, [note], Box((at[0] + room / 2, at[1]), (room, _LINE)))
