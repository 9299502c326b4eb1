import pytest
from billing import split, statement


def test_an_even_split():
    assert split(900, [1, 2]) == [300, 600]


def test_shares_add_up():
    assert sum(split(100, [1, 1, 1])) == 100


def test_statement():
    assert statement(1050, {"flat 1": 2, "flat 2": 1}) == ["flat 1: 7.00", "flat 2: 3.50"]


@pytest.mark.parametrize("weights", [[], [0, 0], [2, -1]])
def test_bad_weights(weights):
    with pytest.raises(ValueError):
        split(100, weights)
