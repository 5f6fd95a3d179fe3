from sklearn.datasets import load_digits
from sklearn.decomposition import NMF

X = load_digits().data[:150]
model = NMF(n_components=4, random_state=0, max_iter=60)
weights = model.fit_transform(X)
print("error", round(float(model.reconstruction_err_), 3))
