from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

X, y = load_diabetes(return_X_y=True)
predicted = Ridge().fit(X[:300], y[:300]).predict(X[300:])
print("rmse", round(float(mean_squared_error(y[300:], predicted, squared=False)), 2))
