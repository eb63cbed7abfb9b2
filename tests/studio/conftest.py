import pytest
from support.studio import serving

RACE = """\
game "Race"
param goal = 4 in 1..20
players ann, bob
var total: 0..goal = 0
move add "{n}" {
    pick n in 1..min(2, goal - total)
    total += n
}
win when not to_move and total == goal
"""


@pytest.fixture(scope="module")
def race_file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("studio") / "race.ply").write_text(RACE)
    return path


@pytest.fixture
def race(race_file):
    """A file that the studio was given, and that a test may edit."""
    yield race_file
    race_file.write_text(RACE)


@pytest.fixture(scope="module")
def address(race_file):
    with serving(race_file) as address:
        yield address
