"""What the chapter 7 scenarios share: the data, the four classifiers, and what is recorded."""

from typing import Any, Dict, NamedTuple

import numpy as np
from _majority_vote import MajorityVoteClassifier
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from harness import record


class Split(NamedTuple):
    X_train: Any
    X_test: Any
    y_train: Any
    y_test: Any


def split_iris(stratified: bool = False) -> Split:
    """Versicolor (0) against virginica (1), by sepal width and petal length."""
    iris = load_iris()
    X, y = iris.data[50:, [1, 2]], iris.target[50:] - 1
    stratify = y if stratified else None
    data = Split(*train_test_split(X, y, test_size=0.5, random_state=1, stratify=stratify))
    record("training classes", np.bincount(data.y_train))
    return data


def scaled(classifier: Any) -> Any:
    return Pipeline([("scale", StandardScaler()), ("classify", classifier)])


def four_classifiers(logistic: Any) -> Dict[str, Any]:
    tree = DecisionTreeClassifier(max_depth=1, criterion="entropy", random_state=0)
    neighbours = KNeighborsClassifier(n_neighbors=1, p=2, metric="minkowski")
    members = {"logistic": scaled(logistic), "tree": tree, "neighbours": scaled(neighbours)}
    return {**members, "vote": MajorityVoteClassifier(list(members.values()))}


def evaluate(classifiers: Dict[str, Any], data: Split) -> None:
    scaler = StandardScaler().fit(data.X_train)
    X_train, X_test = scaler.transform(data.X_train), scaler.transform(data.X_test)
    for name, classifier in classifiers.items():
        classifier.fit(X_train, data.y_train)
        record(f"{name} accuracy", classifier.score(X_test, data.y_test))

    logistic = classifiers["logistic"]
    record("intercept", logistic.named_steps["classify"].intercept_[0])
    record("coefficients", logistic.named_steps["classify"].coef_[0])
    record("probabilities", logistic.predict_proba(X_test))
    record("predicted classes", np.bincount(logistic.predict(X_test), minlength=2))


def cross_validate(classifiers: Dict[str, Any], data: Split) -> None:
    for name, classifier in classifiers.items():
        scores = cross_val_score(classifier, data.X_train, data.y_train, cv=10, scoring="roc_auc")
        record(f"{name} AUC", scores.mean())
