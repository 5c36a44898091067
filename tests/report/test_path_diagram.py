from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from serendip.design.paper import COEFFICIENTS
from serendip.report.figures.path_diagram import Edge, Node, Note, compose
from serendip.report.metrics import text_width


@st.composite
def models(draw):
    count = draw(st.integers(2, 12))
    pairs = st.sampled_from(list(combinations(range(count), 2)))
    links = draw(st.lists(pairs, min_size=1, max_size=24, unique=True))
    labels = st.text("Wi 惊", min_size=1, max_size=60)
    used = sorted({end for link in links for end in link})
    nodes = [Node(str(number), draw(labels), ("R² = .50",), draw(st.booleans())) for number in used]
    notes = st.integers(1, 2).map(lambda lines: (Note("H −.33***"),) * lines)
    edges = [Edge(str(cause), str(effect), draw(notes)) for cause, effect in links]
    first, second = draw(pairs.filter(lambda pair: set(pair) <= set(used)))
    return nodes, [*edges, Edge(str(first), str(second), draw(notes), two_headed=True)]


def assert_nothing_collides(scene):
    for one, other in combinations([*scene.boxes, *scene.labels], 2):
        apart = abs(np.subtract(one.centre, other.centre)) >= np.add(one.size, other.size) / 2
        assert apart.any()
    for label, route in zip(scene.labels, scene.routes, strict=True):
        assert np.hypot(*(route - label.centre).T).min() < 1e-6


@settings(max_examples=20)
@given(models())
def test_no_label_collides_in_any_model(model):
    assert_nothing_collides(compose(*model))


def test_a_line_stops_well_short_of_a_minus_sign():
    [label] = compose([Node("a", "A"), Node("b", "B")], [Edge("a", "b", (Note("−.52"),))]).labels
    assert (label.size[0] - text_width("−.52", 9.5)) / 2 > 4


def test_a_model_with_every_possible_path_is_laid_out():
    nodes = [Node(str(number), f"Variable {number}") for number in range(11)]
    edges = [Edge(a.name, b.name, (Note("−.33***"),)) for a, b in combinations(nodes, 2)]
    assert_nothing_collides(compose(nodes, edges))


def test_the_papers_model_runs_left_to_right_with_clear_lines_and_fits_a_page():
    names = sorted({name for effect, causes in COEFFICIENTS.items() for name in (effect, *causes)})
    edges = [
        Edge(cause, effect, (Note(".33***"),)) for effect, causes in COEFFICIENTS.items() for cause in causes
    ]
    scene = compose([Node(name, name[:12]) for name in names], edges)
    boxes = dict(zip(names, scene.boxes, strict=True))
    for edge, route, label in zip(edges, scene.routes, scene.labels, strict=True):
        assert boxes[edge.cause].centre[0] < boxes[edge.effect].centre[0]
        assert not any(box.holds(route).any() for box in scene.boxes)
        assert not any(label.holds(other).any() for other in scene.routes if other is not route)
    assert max(box.centre[0] + box.size[0] / 2 for box in scene.boxes) < 585  # type stays above 7.5 points
