from sklearn.cross_validation import train_test_split
from sklearn.datasets import load_digits
from sklearn.naive_bayes import MultinomialNB

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
print("accuracy", round(MultinomialNB().fit(X_train, y_train).score(X_test, y_test), 4))
