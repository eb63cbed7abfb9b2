"""Conformance kits for the authors of plugins."""

from plyforge.testing.domains import check_domain

__all__ = ["check_domain"]
