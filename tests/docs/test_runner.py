"""The runner of the manual's examples must notice each kind of stale example."""

import pytest
from support.examples import run_page

import plyforge

TREE = "```ply title=t.ply\ntree max(1, 2)\n```\n"
SHOW = "```console\n$ plyforge show t.ply --json\n{}\n```\n"


def run(text, folder):
    (page := folder / "page.md").write_text(text)
    run_page(page, folder)


def test_a_true_page_passes(tmp_path):
    run(
        TREE
        + SHOW.format('{"position": "max ...", "player": "max"')
        + "```console\n$ plyforge show nothing  # exit 2\nno game called\n```\n"
        + "```python\nx = 2\n```\n```pycon\n>>> y = [x] * 3\n```\n```pycon\n>>> y\n[2, ...]\n```\n"
        + "```sh\nplyforge nonsense\n```\n```ply\nnonsense\n```\n"
        + "```ply title=bad.ply fails\nnonsense\n```\n",
        tmp_path,
    )
    assert (tmp_path / "bad.ply").read_text() == "nonsense\n"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (TREE + SHOW.format('"player": "min"'), AssertionError),
        ("```console\n$ plyforge show nothing\n```", AssertionError),
        (TREE + "```console\n$ plyforge show t.ply  # exit 2\n```", AssertionError),
        ("```pycon\n>>> 1 + 1\n3\n```", AssertionError),
        ("```python\n1 / 0\n```", ZeroDivisionError),
        ("```ply title=t.ply\ntree max(\n```", plyforge.SourceError),
        ('```ply title=t.ply\nuse nim\ntest "wrong" { perft 1 is 9 }\n```', AssertionError),
    ],
)
def test_a_stale_page_fails(text, error, tmp_path):
    with pytest.raises(error):
        run(text, tmp_path)
