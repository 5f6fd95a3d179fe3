from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = load_breast_cancer(return_X_y=True)
model = make_pipeline(
    StandardScaler(),
    SGDClassifier(random_state=0),
)
model.fit(X[:400], y[:400])
print("accuracy", round(float(model.score(X[400:], y[400:])), 4))
