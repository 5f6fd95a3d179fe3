"""Checks that run inside an environment, on Python 3.6 and later. Failure is a non-zero status.

selfcheck.py stack VERSIONS      the stack imports, is of these versions, and multiplies right
selfcheck.py bytecode FOLDER...  all bytecode in these folders can be loaded
"""

import gc
import marshal
import os
import sys

MODULES = (("numpy", "numpy"), ("scipy", "scipy"), ("scikit-learn", "sklearn"))


def release_numbers(version: str) -> "list[str]":
    """Wheels and modules spell suffixes differently, and "0.22" is "0.22.0"."""
    import re

    return [*re.findall(r"\d+", re.split(r"[^\d.]", version)[0]), "0", "0"][:3]


def check_stack(expected: str) -> None:
    import json

    versions = json.loads(expected)
    for name, module in MODULES:
        if name in versions:
            found = __import__(module).__version__
            if release_numbers(found) != release_numbers(versions[name]):
                raise ImportError(f"{name} says that it is {found}, not {versions[name]}")
    if "numpy" in versions:
        check_blas(with_scipy="scipy" in versions)
    print(".".join(map(str, sys.version_info[:3])), flush=True)


def check_blas(with_scipy: bool) -> None:
    """Small integers multiply exactly, and NumPy multiplies integers without BLAS."""
    numpy = __import__("numpy")
    # Faulty kernels are only reached by matrices of some size.
    whole = numpy.arange(256 * 256).reshape(256, 256) * 7919 % 13 - 6
    real, vector = whole.astype(float), numpy.arange(1, 257)
    products = [real.dot(real)]
    if with_scipy:  # it brings a BLAS of its own
        products.append(__import__("scipy.linalg.blas").linalg.blas.dgemm(1.0, real, real))
    for product in products:
        if not numpy.array_equal((product * vector).sum(axis=1), whole.dot(whole.dot(vector))):
            raise ArithmeticError(
                "its BLAS multiplies wrongly on this processor; set OPENBLAS_CORETYPE=Haswell"
            )


def check_bytecode(folders: "list[str]") -> None:
    suffix = f".{sys.implementation.cache_tag}.pyc"
    header = 12 if sys.hexversion < 0x03070000 else 16
    for top in folders:
        for folder, _, names in os.walk(top):
            for name in names:
                if name.endswith(suffix):
                    with open(os.path.join(folder, name), "rb") as file:
                        code = marshal.loads(file.read()[header:])
                    if not isinstance(code, type(check_bytecode.__code__)):
                        raise ValueError(f"{name} holds no code")


if __name__ == "__main__":
    gc.disable()
    del sys.path[0 : 0 if sys.flags.isolated else 1]
    if sys.argv[1] == "stack":
        check_stack(sys.argv[2])
    else:
        check_bytecode(sys.argv[2:])
    os._exit(0)  # tearing the modules down takes longer than the checks
