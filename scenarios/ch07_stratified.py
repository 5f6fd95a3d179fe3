"""Chapter 7, the remedy: a stratified split, so that neither class outvotes the other."""

from _chapter7 import cross_validate, evaluate, four_classifiers, split_iris
from sklearn.linear_model import LogisticRegression

logistic = LogisticRegression(C=0.001, random_state=1)

data = split_iris(stratified=True)
classifiers = four_classifiers(logistic)
evaluate(classifiers, data)
cross_validate(classifiers, data)
