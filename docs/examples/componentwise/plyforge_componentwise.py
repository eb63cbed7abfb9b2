from plyforge import Domain, hookimpl


class Componentwise(Domain):
    """Each part of a vector is a game of its own."""

    name = "componentwise"
    reads = ("vector",)
    distributive = True
    top = bottom = ()  # Their length is known in `bind`.

    def bind(self, scale):
        bound, width = Componentwise(), scale.evaluation.width
        bound.top, bound.bottom = (float("inf"),) * width, (float("-inf"),) * width
        return bound

    def lift(self, score):
        return score

    def join(self, a, b):
        return tuple(map(max, a, b))

    def meet(self, a, b):
        return tuple(map(min, a, b))


@hookimpl
def plyforge_domains():
    return [Componentwise]
