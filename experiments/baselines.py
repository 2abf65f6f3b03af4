"""The INBCS paper's feature-weighted rivals, from our memory of their papers: no exact reproduction.

Both are multinomial naive Bayes with each word's counts scaled by a weight, in the estimates and in the
decision. ``presence`` is a 0/1 matrix of documents by words.
"""

import dataclasses

import numpy as np
from scipy import sparse, special
from sklearn.tree import DecisionTreeClassifier

from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.models.bayes import bayes_model
from mrclassify.models.linear import LinearModel
from mrclassify.settings.training import Settings
from mrclassify.stats.term_statistics import TermStatistics

TREE_LAMBDA = 5.0
UNIT = 2.0**24  # class sums are fixed point


def weighted_bayes(vocabulary: TermStatistics, weights: np.ndarray, settings: Settings) -> LinearModel:
    """A word of weight W adds W * ln((W * its count in the class + 1) / (the class's weighted total + V))."""
    sums = vocabulary.term_counts * weights[vocabulary.terms_of_entries()]
    model = bayes_model(ClassTable(vocabulary, np.rint(sums * UNIT).astype(np.int64), UNIT), settings)
    return dataclasses.replace(model, weights=(model.weights * weights[:, None]).astype(np.float32))


def tree_weights(presence: sparse.csr_array, classes: np.ndarray) -> np.ndarray:
    """dtfwnb, after Zhang, Jiang, Li and Kong: 1 + lambda / sqrt(least depth), the root's being 1."""
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(presence, classes).tree_
    depths, splits = np.full(presence.shape[1], np.inf), tree.feature >= 0
    np.minimum.at(depths, tree.feature[splits], tree.compute_node_depths()[splits])
    return 1 + TREE_LAMBDA / np.sqrt(depths)


def cfs_weights(presence: sparse.csr_array, classes: np.ndarray) -> np.ndarray:
    """cfsfwnb, after Wang, Jiang and Li: 2 for the words of Hall's correlation-based subset, else 1.

    The subset grows by its best next word while that raises its merit: the sum of its k words' correlations
    with the class, over sqrt(k + 2 * the sum of their correlations in pairs).
    """
    presence = sparse.csc_array(presence, dtype=np.float64)
    relevance = correlations(presence, classes)
    chosen, redundancy = np.zeros(len(relevance), bool), np.zeros(len(relevance))
    merit = pairs = 0.0
    while not chosen.all():
        merits = (relevance[chosen].sum() + relevance) / np.sqrt(chosen.sum() + 1 + 2 * (pairs + redundancy))
        word = np.where(chosen, -1, merits).argmax()
        if merits[word] <= merit + 1e-12:
            break
        chosen[word], merit, pairs = True, merits[word], pairs + redundancy[word]
        redundancy += correlations(presence, presence[:, [word]].toarray().ravel())
    return 1.0 + chosen


def correlations(presence: sparse.csc_array, values: np.ndarray) -> np.ndarray:
    """Each word's symmetric uncertainty with ``values``: 2 I(X; Y) / (H(X) + H(Y)), 0 if neither varies."""
    groups = values[:, None] == np.unique(values)
    with_word, sizes = presence.T @ groups.astype(np.float64), groups.sum(axis=0)
    frequencies = with_word.sum(axis=1, keepdims=True)

    def entropy(*counts: np.ndarray) -> np.ndarray:
        return special.entr(np.hstack(counts) / len(values)).sum(axis=-1)

    apart = entropy(frequencies, len(values) - frequencies) + entropy(sizes)
    return 2 * (apart - entropy(with_word, sizes - with_word)) / np.where(apart > 0, apart, np.inf)
