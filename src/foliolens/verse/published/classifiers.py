"""The paper's multilayer perceptron, and the decision tree that it proposes, as plain arrays."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from foliolens.verse.blocks import chance_of
from foliolens.verse.options import SnippetClassifier
from foliolens.verse.published.features import FEATURE_NAMES, Features

# WEKA's default, which the authors' program keeps: half of the attributes and classes together.
HIDDEN_NODES = (len(FEATURE_NAMES) + 2) // 2
WEIGHT_DECAY = 1.0
MAX_ITERATIONS = 200
# Small enough to read as rules.
TREE_DEPTH = 5
MIN_LEAF_SNIPPETS = 10

Scores = NDArray[np.float64]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Perceptron:
    """One hidden layer of sigmoid nodes over standardised attributes."""

    centre: Floats
    spread: Floats
    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    @classmethod
    def fit(cls, features: Features, is_verse: NDArray[np.bool_]) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        centre, spread = features.mean(axis=0, dtype=float), np.maximum(features.std(axis=0, dtype=float), 1)
        network = MLPClassifier(
            (HIDDEN_NODES,),
            activation="logistic",
            solver="lbfgs",
            alpha=WEIGHT_DECAY,
            max_iter=MAX_ITERATIONS,
            random_state=0,
        )
        # As in the paper, training ends after a set number of iterations.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit((features - centre) / spread, is_verse)
        (hidden_weights, output_weights), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
        return cls(centre, spread, hidden_weights, hidden_bias, output_weights[:, 0], output_bias)

    def score(self, features: Features) -> Scores:
        """For each row, how likely it is to hold verse."""
        hidden = chance_of((features - self.centre) / self.spread @ self.hidden_weights + self.hidden_bias)
        return np.asarray(chance_of(hidden @ self.output_weights + self.output_bias), np.float64)


@dataclass(frozen=True)
class DecisionTree:
    """An entry for each node. Node 0 is the root, a child follows its parent, and a leaf has children -1."""

    feature: Indices
    limit: Floats
    at_most: Indices
    above: Indices
    verse_share: Floats
    snippets: Indices

    @classmethod
    def fit(cls, features: Features, is_verse: NDArray[np.bool_]) -> Self:
        from sklearn.tree import DecisionTreeClassifier

        learner = DecisionTreeClassifier(
            criterion="entropy",
            max_depth=TREE_DEPTH,
            min_samples_leaf=max(min(MIN_LEAF_SNIPPETS, int(is_verse.sum()) // 2), 1),
            random_state=0,
        )
        tree = learner.fit(features, is_verse).tree_
        shares = tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1)
        return cls(
            tree.feature, tree.threshold, tree.children_left, tree.children_right, shares, tree.n_node_samples
        )

    def score(self, features: Features) -> Scores:
        """For each row, the share of verse among the training snippets of its leaf."""
        reached = np.zeros(len(features), np.int64)
        for node in np.flatnonzero(self.at_most >= 0):
            here = reached == node
            is_low = features[here, self.feature[node]] <= self.limit[node]
            reached[here] = np.where(is_low, self.at_most[node], self.above[node])
        return self.verse_share[reached]

    def rules(self, threshold: float) -> str:
        """The tree as indented text. Lengths are in pixels of the snippet."""
        return "\n".join(self._rule_lines(0, threshold))

    def _rule_lines(self, node: int, threshold: float) -> Iterator[str]:
        verdicts = {bool(self.verse_share[leaf] >= threshold) for leaf in self._leaves(node)}
        if len(verdicts) == 1:
            verdict = "verse" if verdicts.pop() else "other"
            yield f"{verdict} ({self.verse_share[node]:.0%} verse among {self.snippets[node]} snippets)"
            return
        for sign, child in (("<=", self.at_most[node]), (">", self.above[node])):
            yield f"if {FEATURE_NAMES[self.feature[node]]} {sign} {self.limit[node]:.2f}:"
            yield from (f"    {line}" for line in self._rule_lines(child, threshold))

    def _leaves(self, node: int) -> list[int]:
        if self.at_most[node] < 0:
            return [node]
        return self._leaves(self.at_most[node]) + self._leaves(self.above[node])


Classifier = Perceptron | DecisionTree
CLASSIFIERS: dict[SnippetClassifier, type[Classifier]] = {"mlp": Perceptron, "tree": DecisionTree}


def best_threshold(scores: Scores, is_verse: NDArray[np.bool_]) -> float:
    """The threshold of highest F1, halfway between two scores."""
    levels, level_of = np.unique(-scores, return_inverse=True)
    hits, reported = np.bincount(level_of, is_verse).cumsum(), np.bincount(level_of).cumsum()
    best = int(np.argmax(hits / (reported + hits[-1])))
    return float(-np.append(levels, 0.0)[best : best + 2].mean())
