"""The tools of a game's author: its own tests, checks by random play, and a file to start from."""

from plyforge.authoring.runner import Verdict, run_tests
from plyforge.authoring.starter import new_game
from plyforge.authoring.survey import Survey, check_game

__all__ = ["Survey", "Verdict", "check_game", "new_game", "run_tests"]
