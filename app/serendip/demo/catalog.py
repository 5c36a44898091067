"""The demo's products: each kind in `products/` comes in three models of two colours."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

COLOURS = {
    "Tomato": "#d9543f",
    "Coral": "#ee8670",
    "Mustard": "#e2a72e",
    "Olive": "#8a9a4b",
    "Sage": "#7fae94",
    "Forest": "#357a5b",
    "Teal": "#2a9199",
    "Sky": "#6fb0dc",
    "Cobalt": "#3667c0",
    "Navy": "#35497a",
    "Lilac": "#a48fd0",
    "Plum": "#86487c",
    "Rose": "#e58fa6",
    "Slate": "#66758a",
}
_COLOURS_OF_A_MODEL = 2


@dataclass(frozen=True)
class Product:
    item_id: str
    name: str
    domain: str
    category: str
    description: str
    price: float
    model: int
    colour: str
    drawing: str


def products() -> list[Product]:
    rng = random.Random(1)
    ranges = [
        tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*/*.toml"))
    ]
    kinds = [(shelf, kind) for shelf in ranges for kind in shelf["products"]]
    made: list[Product] = []
    for shelf, kind in kinds:
        colours = iter(rng.sample(list(COLOURS), len(COLOURS)))
        for model, (name, brand) in enumerate(
            zip(kind["names"], rng.sample(shelf["brands"], 3), strict=True)
        ):
            price = round(kind["price"] * rng.uniform(0.8, 1.3)) - 0.01
            for _ in range(_COLOURS_OF_A_MODEL):
                colour = next(colours)
                made.append(
                    Product(
                        item_id=f"P{1001 + len(made)}",
                        name=f"{brand} {name}, {colour}",
                        domain=shelf["domain"],
                        category=kind["category"],
                        description=kind["description"],
                        price=price,
                        model=model,
                        colour=colour,
                        drawing=kind["drawing"],
                    )
                )
    return made
