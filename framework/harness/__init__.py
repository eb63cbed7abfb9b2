"""Matches, tournaments, comparisons and balance reports."""

from plyforge.harness.analysis import Analysis, analyze
from plyforge.harness.comparing import Comparison, compare
from plyforge.harness.exporting import export
from plyforge.harness.intervals import Estimate, Sprt
from plyforge.harness.matches import MatchResult, match
from plyforge.harness.records import Record
from plyforge.harness.runs import Progress
from plyforge.harness.store import read_records
from plyforge.harness.tournament_file import run_tournament
from plyforge.harness.tournaments import TournamentResult, tournament

__all__ = [
    "Analysis",
    "Comparison",
    "Estimate",
    "MatchResult",
    "Progress",
    "Record",
    "Sprt",
    "TournamentResult",
    "analyze",
    "compare",
    "export",
    "match",
    "read_records",
    "run_tournament",
    "tournament",
]
