import numpy as np
from sklearn.decomposition import FastICA

t = np.linspace(0, 8, 200)
mixed = np.c_[np.sin(2 * t), np.sign(np.sin(3 * t))].dot([[1.0, 0.5], [0.4, 1.0]])
sources = FastICA(n_components=2, random_state=0).fit_transform(mixed)
print("spread", sources.std(axis=0).round(3).tolist())
