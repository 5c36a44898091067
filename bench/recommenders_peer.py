"""The peers of the recommenders: `implicit`'s item cosine, and a plain SciPy user-kNN.

As a program it is what one would write instead of `serendip recommend`: CATALOG CLICKS USER THREADS.
"""

import json
import sys
import warnings

import numpy as np
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse

NEIGHBOURS = 100


def clicked_matrix(users, items):
    matrix = sparse.csr_matrix((np.ones(len(users)), (users, items)))
    matrix.data[:] = 1
    return matrix


def fit_cosine(matrix, threads):
    model = CosineRecommender(K=NEIGHBOURS, num_threads=threads)
    with warnings.catch_warnings(action="ignore"):  # It warns of a conversion that it makes itself.
        model.fit(matrix, show_progress=False)
    return model


class UserKnn:
    def __init__(self, matrix):
        self.matrix = matrix
        self.unit = sparse.csr_matrix(
            sparse.diags(1 / np.sqrt(np.maximum(np.diff(matrix.indptr), 1))) @ matrix
        )
        self.by_item = self.unit.T.tocsr()

    def recommend(self, user):
        own = self.unit[user]
        alike = (own @ self.by_item).toarray()[0]
        alike[user] = 0
        nearest = np.argpartition(-alike, NEIGHBOURS)[:NEIGHBOURS]
        scores = alike[nearest] @ self.matrix[nearest]
        scores[own.indices] = 0
        return scores.argmax()


def main(catalog_file, clicks_file, user_id, threads):
    import pandas as pd

    item_ids = pd.Index(pd.read_csv(catalog_file, usecols=["item_id"], dtype=str)["item_id"])
    clicks = pd.read_csv(clicks_file, usecols=["user_id", "item_id"], dtype="category")
    users, items = clicks["user_id"].cat, clicks["item_id"].cat
    matrix = clicked_matrix(users.codes, item_ids.get_indexer(items.categories.astype(str))[items.codes])
    user = users.categories.astype(str).get_loc(user_id)
    found, scores = fit_cosine(matrix, int(threads)).recommend(user, matrix[user], N=1)
    print(json.dumps({user_id: [{"item_id": item_ids[found[0]], "score": scores[0]}]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
