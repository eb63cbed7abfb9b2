"""Every example in the manual is run, a page at a time."""

from pathlib import Path

import pytest
from support.examples import run_page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_of_a_page(page, tmp_path):
    run_page(page, tmp_path)
