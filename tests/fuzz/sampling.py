"""Drawing examples apart from trying them: Hypothesis's own shrinking needs too many compiles."""

from hypothesis import Phase, given, seed, settings


def examples(strategy, count, number):
    drawn = []

    @seed(number)
    @settings(max_examples=count + 1, phases=[Phase.generate], database=None, deadline=None)
    @given(strategy)
    def draw(example):
        drawn.append(example)

    draw()
    return drawn[1:]  # The first is always the simplest.
