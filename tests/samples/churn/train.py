"""Train the churn model and save it."""

import json

import joblib
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, train_test_split

from churn.data import ROOT, load_customers
from churn.model import build_pipeline


def main():
    X, y = load_customers()
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=42)

    search = GridSearchCV(build_pipeline(), {"classifier__C": [0.01, 0.1, 1]}, scoring="roc_auc")
    search.fit(X_train, y_train)

    metrics = {
        "accuracy": accuracy_score(y_test, search.predict(X_test)),
        "auc": roc_auc_score(y_test, search.predict_proba(X_test)[:, 1]),
    }
    print("best parameters:", search.best_params_)
    print("accuracy {accuracy:.3f}, AUC {auc:.3f}".format(**metrics))

    joblib.dump(search.best_estimator_, str(ROOT / "models" / "churn.joblib"))
    with open("models/metrics.json", "w") as file:
        json.dump(metrics, file, indent=2)


if __name__ == "__main__":
    main()
