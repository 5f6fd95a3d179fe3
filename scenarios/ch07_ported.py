"""Chapter 7, ported: the same ensemble without `penalty="l2"`, which is the default."""

from _chapter7 import cross_validate, evaluate, four_classifiers, split_iris
from sklearn.linear_model import LogisticRegression

logistic = LogisticRegression(C=0.001, random_state=1)

data = split_iris()
classifiers = four_classifiers(logistic)
evaluate(classifiers, data)
cross_validate(classifiers, data)
