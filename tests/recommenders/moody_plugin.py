"""A plug-in whose `mood` option says how it goes wrong."""

import json
import threading

import numpy as np

RELEASE = threading.Event()


class Moody:
    def __init__(self, mood="fine"):
        self.mood = mood

    def train(self, data, folder):
        ranked = np.argsort(-np.bincount(data.items), kind="stable")
        (folder / "items.json").write_text(json.dumps([data.item_ids[item] for item in ranked]))
        if self.mood == "untrainable":
            raise ValueError("too few clicks")

    def load(self, folder):
        self.items = json.loads((folder / "items.json").read_text())

    def recommend(self, person, count):
        clicked = [click.item_id for click in person.clicks]
        return {
            "fine": lambda: (item for item in self.items if item not in clicked),
            "raises": lambda: 1 / 0,
            "exits": lambda: exit(1),
            "hangs": RELEASE.wait,
            "unknown": lambda: ["no such item"],
            "repeats": lambda: clicked,
            "numbers": lambda: [1],
            "one id": lambda: "12",
            "nothing": list,
        }[self.mood]()
