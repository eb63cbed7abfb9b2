"""The real numbers."""

from plyforge import NumericDomain, hookimpl


class Real(NumericDomain):
    """Evaluations and payoffs as they are."""

    name = "real"


@hookimpl
def plyforge_domains() -> list[type[Real]]:
    return [Real]
