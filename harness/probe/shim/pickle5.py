"""Stands in for the pickle5 package, which has no wheels for the Pythons whose pickle it copies."""

import pickle
import sys

# Before Python 3.8, pickle lacks what it offers. After 3.10 it cannot be built, and imports fail.
if not 0x03080000 <= sys.hexversion < 0x030B0000:
    raise ModuleNotFoundError("No module named 'pickle5'")
sys.modules[__name__] = pickle
