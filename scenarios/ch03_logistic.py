"""Chapter 3: logistic regression on the petals of the three irises."""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from harness import record

iris = load_iris()
X, y = iris.data[:, [2, 3]], iris.target
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)

scaler = StandardScaler().fit(X_train)
X_train_std, X_test_std = scaler.transform(X_train), scaler.transform(X_test)

model = LogisticRegression(random_state=0)
model.fit(X_train_std, y_train)

record("accuracy", model.score(X_test_std, y_test))
record("coefficients", model.coef_)
record("intercepts", model.intercept_)
record("probabilities", model.predict_proba(X_test_std))
record("predicted classes", np.bincount(model.predict(X_test_std), minlength=3))
