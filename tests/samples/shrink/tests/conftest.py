import pytest
from shrink import classifier
from sklearn.datasets import load_wine


@pytest.fixture(scope="session")
def wine():
    return load_wine(return_X_y=True)


@pytest.fixture(scope="session")
def fitted(wine):
    return classifier().fit(*wine)
