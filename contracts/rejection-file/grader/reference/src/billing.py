"""Split a bill between people."""


def split(cents, weights):
    """Whole-cent shares of `cents`, in proportion to the whole numbers in `weights`."""
    if any(weight < 0 for weight in weights):
        raise ValueError("a weight cannot be negative")
    total = sum(weights)
    if total == 0:
        raise ValueError("someone has to pay")
    if cents < 0:
        return [-share for share in split(-cents, weights)]
    shares = [cents * weight // total for weight in weights]
    # The sort is stable, so a tie goes to the earlier share.
    by_loss = sorted(range(len(weights)), key=lambda at: -(cents * weights[at] % total))
    for at in by_loss[: cents - sum(shares)]:
        shares[at] += 1
    return shares


def statement(cents, people):
    """One line for each person in `people`, which maps names to weights."""
    shares = split(cents, list(people.values()))
    return [f"{name}: {share / 100:.2f}" for name, share in zip(people, shares, strict=True)]
