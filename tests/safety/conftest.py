import pytest


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty cache, and quick compiles. The folder of entries does not exist yet."""
    monkeypatch.setenv("PLYFORGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PLYFORGE_CFLAGS", "-O0")
    monkeypatch.delenv("CC", raising=False)
    return tmp_path / "cache" / "compiled-games"
