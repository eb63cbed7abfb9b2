"""Runs the fenced examples of a Markdown page, in order, in one folder.

| fence | what happens |
| --- | --- |
| any with `title=NAME` | saved under that name; a `.ply` file is also loaded, and its tests run |
| `pycon` | a doctest, with `...` as a wildcard; a page has one namespace |
| `python` | executed in that namespace |
| `console` | each `$ plyforge` line runs, and exits with 0 or as a trailing `# exit N` says |

Lines shown under a command must appear in its output, in order, with `...` as a wildcard.
A saved `.ply` file with a deliberate mistake says so: `title=NAME.ply fails`.
"""

import doctest
import re
import shlex
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

from markdown_it import MarkdownIt
from support.cli import plyforge

from plyforge import load
from plyforge.authoring import run_tests
from plyforge.registry import _unloaded


def run_page(page, folder):
    with _sandbox(folder) as namespace:
        for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
            if token.type == "fence":
                _run_fence(token, page, namespace)


@contextmanager
def _sandbox(folder):
    """What a page imports or registers is gone afterwards."""
    _unloaded.cache_clear()
    try:
        with (
            chdir(folder),
            mock.patch.object(sys, "path", [str(folder), *sys.path]),
            mock.patch.dict("os.environ", COLUMNS="100"),
        ):
            yield {"__name__": "__main__"}
    finally:
        _unloaded.cache_clear()
        for path in folder.glob("*.py"):
            sys.modules.pop(path.stem, None)


def _run_fence(token, page, namespace):
    language, *words = shlex.split(token.info) or [""]
    titles = [word.removeprefix("title=") for word in words if word.startswith("title=")]
    line = token.map[0] + 1
    if titles:
        _save(Path(titles[0]), token.content, "fails" in words, f"{page.name}:{line}")
    if language == "pycon":
        _run_doctest(token.content, page, line, namespace)
    elif language == "python":
        exec(compile("\n" * line + token.content, str(page), "exec", dont_inherit=True), namespace)
    elif language == "console":
        _run_commands(token.content, f"{page.name}:{line}")


def _save(path, text, fails, place):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    if path.suffix == ".ply" and not fails:
        failures = [str(verdict.failure) for verdict in run_tests(load(path)) if not verdict.passed]
        assert not failures, f"{place}: the tests of {path} fail"


def _run_doctest(text, page, line, namespace):
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), line)
    test.globs, report = namespace, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)


def _run_commands(text, place):
    for example in re.split(r"(?m)^\$ ", text.replace("\\\n", " "))[1:]:
        command, *shown = example.splitlines()
        program, *arguments = shlex.split(command, comments=True)
        if program != "plyforge":
            continue
        stated = re.search(r"#\s*exit (\d+)\s*$", command)
        ran = plyforge(*arguments)
        story = f"{place}: $ {command}\n{ran.out}{ran.err}"
        assert ran.status == (int(stated[1]) if stated else 0), f"exit {ran.status} at {story}"
        printed = iter(map(_squeezed, (ran.out + ran.err).splitlines()))
        for wanted in (line for line in map(_squeezed, shown) if line not in ("", "...")):
            pattern = ".*".join(map(re.escape, wanted.split("...")))
            assert any(re.search(pattern, line) for line in printed), f"no '{wanted}' at {story}"


def _squeezed(line):
    return " ".join(line.split())
