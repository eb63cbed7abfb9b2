"""Domains that arrive as packages of their own."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.domains import EXAMPLE

TREE = "tree max(min((3, 1), (1, 3)), (2, 0))"
RIVAL = """
from plyforge import NumericDomain, hookimpl

class Rival(NumericDomain):
    name = "{name}"

@hookimpl
def plyforge_domains():
    return [Rival]
"""


def plyforge(site, *arguments):
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        [
            sys.executable,
            "-c",
            "from plyforge.cli import main; raise SystemExit(main())",
            *map(str, arguments),
        ],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
    )


def offer(site, name, source):
    (site / f"{name}.py").write_text(source)
    (record := site / f"{name}-1.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[plyforge]\n{name} = {name}\n")


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "vectors.ply").write_text(TREE)
    return tmp_path / "vectors.ply"


def test_the_example_installs_and_runs_from_the_command_line(tmp_path, tree):
    assert len((EXAMPLE / "plyforge_componentwise.py").read_text().splitlines()) <= 30
    source, site = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, site, source], check=True)
    done = plyforge(site, "search", tree, "--domain", "componentwise", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["value"] == "(2, 1)"
    refused = plyforge(site, "search", tree, "--domain", "real")
    assert refused.returncode == 2
    assert "componentwise" in refused.stderr


def test_the_manual_shows_the_example_as_it_is():
    manual = (EXAMPLE.parents[1] / "domains.md").read_text(encoding="utf-8")
    assert (EXAMPLE / "plyforge_componentwise.py").read_text() in manual


def test_failing_plugins_are_named_and_skipped(tmp_path, tree):
    offer(tmp_path, "explodes", "raise RuntimeError('no fuel')")
    offer(tmp_path, "misspelt", RIVAL.format(name="lost").replace("_domains", "_domain"))
    offer(tmp_path, "nameless", RIVAL.replace('name = "{name}"', "pass"))
    done = plyforge(tmp_path, "search", tree, "--domain", "pareto", "--json")
    assert json.loads(done.stdout)["value"] == [[1, 1], [2, 0]]
    assert "skipped the plugin 'explodes' (explodes): RuntimeError: no fuel" in done.stderr
    assert "skipped the plugin 'misspelt'" in done.stderr
    assert "skipped the plugin 'nameless'" in done.stderr
    assert "Traceback" not in done.stderr


def test_two_domains_with_one_name_are_reported(tmp_path, tree):
    offer(tmp_path, "another", RIVAL.format(name="pareto"))
    done = plyforge(tmp_path, "search", tree, "--domain", "pareto", "--json")
    assert "the plugins 'pareto' and 'another' both offer the domain 'pareto'" in done.stderr
    assert json.loads(done.stdout)["value"] == [[1, 1], [2, 0]]
