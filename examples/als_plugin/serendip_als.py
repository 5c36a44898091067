"""A worked plug-in: matrix factorisation for implicit feedback, by the `implicit` library.

Install this folder into Serendip's environment, and give a study an arm with `algorithm = "plugin"` and
`plugin = "als"`.
"""

import json
from pathlib import Path

import numpy as np
from implicit.cpu import als
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from serendip.recommenders.plugins import Person, TrainingData


class AlternatingLeastSquares:
    def __init__(
        self, factors: int = 32, iterations: int = 10, regularization: float = 0.05, alpha: float = 10.0
    ) -> None:
        self.options = {
            "factors": factors,
            "iterations": iterations,
            "regularization": regularization,
            "alpha": alpha,
        }

    def train(self, data: TrainingData, folder: Path) -> None:
        shape = len(data.user_ids), len(data.item_ids)
        clicks = csr_matrix((np.ones(len(data.users), np.float32), (data.users, data.items)), shape)
        with threadpool_limits(1, "blas"):  # implicit has its own threads
            model = als.AlternatingLeastSquares(**self.options, random_state=data.seed)
            model.fit(clicks, show_progress=False)
        np.save(folder / "factors.npy", model.item_factors)
        np.save(folder / "candidates.npy", data.candidates)
        (folder / "items.json").write_text(json.dumps(list(data.item_ids)), "utf-8")

    def load(self, folder: Path) -> None:
        self.factors = np.load(folder / "factors.npy", mmap_mode="r")
        self.candidates = np.load(folder / "candidates.npy")
        self.item_ids = json.loads((folder / "items.json").read_text("utf-8"))
        self.places = {item_id: place for place, item_id in enumerate(self.item_ids)}
        ridge = self.options["regularization"] * np.eye(self.factors.shape[1])
        self.gram = self.factors.T @ self.factors + ridge

    def recommend(self, person: Person, count: int) -> list[str]:
        clicked = [self.places[click.item_id] for click in person.clicks]
        if not clicked:
            return []
        # One ALS step for this person, so that a visitor's picks work like a known user's clicks.
        own, alpha = self.factors[clicked], self.options["alpha"]
        taste = np.linalg.solve(self.gram + (alpha - 1) * own.T @ own, alpha * own.sum(axis=0))
        scores = np.where(self.candidates, self.factors @ taste.astype(np.float32), -np.inf)
        scores[clicked] = -np.inf
        best = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
        return [self.item_ids[item] for item in best[np.argsort(-scores[best])] if scores[item] > -np.inf]
