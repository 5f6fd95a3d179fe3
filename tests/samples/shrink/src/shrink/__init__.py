"""A small library built on scikit-learn."""

import six
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.svm import SVC


class Shrinker(TransformerMixin, BaseEstimator):
    """Pulls each value towards its column's mean."""

    def __init__(self, strength=0.5):
        self.strength = strength

    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        return self

    def transform(self, X):
        return X + self.strength * (self.mean_ - X)


def classifier():
    return SVC()


def is_name(value):
    return isinstance(value, six.string_types)
