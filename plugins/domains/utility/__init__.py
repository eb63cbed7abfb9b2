"""Expected utility: lotteries, risk attitudes, and utilities derived from preferences."""

from plyforge import hookimpl
from plyforge.plugins.domains.utility.domain import Utility
from plyforge.plugins.domains.utility.lotteries import reduced

__all__ = ["Utility", "reduced"]


@hookimpl
def plyforge_domains() -> list[type[Utility]]:
    return [Utility]
