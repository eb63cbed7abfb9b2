"""A quick, seeded run of the mangled input."""

from collections import Counter

import pytest

from fuzz.readers import READERS
from fuzz.sampling import examples


@pytest.mark.parametrize("name", READERS)
def test_only_a_plyforge_error_comes_out(name):
    reader, totals = READERS[name], Counter()
    for case in examples(reader.inputs, reader.batch // 6, 0):
        problem, counts = reader.attempt(case)
        assert problem is None, f"{problem}\n{case!r}"
        totals += counts
    assert totals["accepted"] and totals["refused"]
