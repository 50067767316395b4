import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write text, bytes or a list of lines to a file in the working directory, and name it."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write
