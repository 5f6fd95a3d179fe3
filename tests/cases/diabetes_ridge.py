from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

X, y = load_diabetes(return_X_y=True)
print("coefficients", Ridge(alpha=0.1).fit(X, y).coef_.round(4).tolist())
