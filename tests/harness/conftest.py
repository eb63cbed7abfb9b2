import pytest

import plyforge


@pytest.fixture(scope="session")
def tictactoe():
    return plyforge.load("tictactoe")


@pytest.fixture(scope="session")
def nim():
    return plyforge.load("nim")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
