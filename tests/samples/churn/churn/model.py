"""The preprocessing and the classifier."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from .data import CATEGORICAL, NUMERIC


class ClipOutliers(BaseEstimator, TransformerMixin):
    def __init__(self, percentile=99):
        self.percentile = percentile

    def fit(self, X, y=None):
        self.upper_ = np.percentile(X, self.percentile, axis=0)
        return self

    def transform(self, X):
        return np.minimum(X, self.upper_)


def build_pipeline():
    numeric = make_pipeline(SimpleImputer(strategy="median"), ClipOutliers(), StandardScaler())
    categorical = OneHotEncoder(handle_unknown="ignore")
    columns = ColumnTransformer([("num", numeric, NUMERIC), ("cat", categorical, CATEGORICAL)])
    return Pipeline([("columns", columns), ("classifier", LogisticRegression(random_state=0))])
