"""Chapter 7: the majority-vote ensemble, as the book wrote it."""

from _chapter7 import cross_validate, evaluate, four_classifiers, split_iris
from sklearn.linear_model import LogisticRegression

logistic = LogisticRegression(penalty="l2", C=0.001, random_state=1)

data = split_iris()
classifiers = four_classifiers(logistic)
evaluate(classifiers, data)
cross_validate(classifiers, data)
