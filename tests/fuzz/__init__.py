"""Random games and mangled input. For a long run, from tests/: `python -m fuzz --minutes 20`."""
