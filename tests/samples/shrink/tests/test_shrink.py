import pytest
from shrink import Shrinker, is_name
from sklearn.preprocessing import StandardScaler


def test_names():
    assert is_name("mean_")


def test_predicts_each_row(fitted, wine):
    assert len(fitted.predict(wine[0])) == len(wine[1])


def test_learns_its_training_rows(fitted, wine):
    assert fitted.score(*wine) > 0.9


@pytest.mark.parametrize("transformer", [Shrinker(), Shrinker(0.1), StandardScaler()], ids=repr)
def test_keeps_the_shape(transformer, wine):
    assert transformer.fit_transform(wine[0]).shape == wine[0].shape
