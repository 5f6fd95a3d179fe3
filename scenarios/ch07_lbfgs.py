"""Chapter 7 with the lbfgs solver, which leaves the intercept free."""

from _chapter7 import evaluate, scaled, split_iris
from sklearn.linear_model import LogisticRegression

logistic = LogisticRegression(solver="lbfgs", C=0.001, random_state=1)

evaluate({"logistic": scaled(logistic)}, split_iris())
