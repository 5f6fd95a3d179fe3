"""Chapter 7, the reason: with the weights at zero, the loss is least at log(22/28)."""

import numpy as np
from _chapter7 import split_iris

from harness import record

signs = 2 * split_iris().y_train - 1
intercepts = np.arange(-25, 26) / 50
loss = np.logaddexp(0, -np.outer(intercepts, signs)).sum(axis=1)

record("best intercept", intercepts[loss.argmin()])
record("intercepts", intercepts)
record("loss", loss, against="intercepts")
