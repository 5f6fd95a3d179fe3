from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

X, y = load_wine(return_X_y=True)
search = GridSearchCV(SVC(), {"C": [1, 10, 100]}).fit(X, y)
print(search.best_params_, round(search.best_score_, 4))
