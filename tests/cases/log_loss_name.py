from sklearn.datasets import load_iris
from sklearn.linear_model import SGDClassifier

X, y = load_iris(return_X_y=True)
model = SGDClassifier(loss="log", random_state=1).fit(X, y)
print("first", model.predict_proba(X[:1]).round(4).tolist())
