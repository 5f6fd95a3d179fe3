from sklearn.datasets import load_wine
from sklearn.ensemble import AdaBoostClassifier

X, y = load_wine(return_X_y=True)
model = AdaBoostClassifier(n_estimators=15, random_state=0).fit(X[::2], y[::2])
print("accuracy", round(float(model.score(X[1::2], y[1::2])), 4))
