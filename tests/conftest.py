import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of public test suites."""
    folder = os.environ.get("PLYFORGE_REFERENCE")
    if not folder:
        pytest.skip("PLYFORGE_REFERENCE does not name the folder of public test suites")
    return Path(folder)
