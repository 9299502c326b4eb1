from billing import split


def test_no_weight_pays_nothing():
    assert split(100, [1, 1, 1, 0])[-1] == 0
