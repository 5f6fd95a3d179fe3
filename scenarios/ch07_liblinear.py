"""Chapter 7 with the liblinear solver, which penalises the intercept."""

from _chapter7 import evaluate, scaled, split_iris
from sklearn.linear_model import LogisticRegression

logistic = LogisticRegression(solver="liblinear", C=0.001, random_state=1)

evaluate({"logistic": scaled(logistic)}, split_iris())
