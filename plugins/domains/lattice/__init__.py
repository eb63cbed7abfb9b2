"""The linear lattice over a partial order, as a value domain and as a small library."""

from plyforge import hookimpl
from plyforge.plugins.domains.lattice.diagram import Diagram, hasse
from plyforge.plugins.domains.lattice.domain import Lattice
from plyforge.plugins.domains.lattice.values import Value

__all__ = ["Diagram", "Lattice", "Value", "hasse"]


@hookimpl
def plyforge_domains() -> list[type[Lattice]]:
    return [Lattice]
