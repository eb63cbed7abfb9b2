"""Conformance kits for the authors of plugins."""

from plyforge.testing.algorithms import check_algorithm
from plyforge.testing.domains import check_domain

__all__ = ["check_algorithm", "check_domain"]
