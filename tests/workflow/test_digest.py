"""Which edits change a stage's digest."""

import itertools

import pytest

from pivot_analysis.workflow import digest

FILES = {
    "script.py": "from pivot_analysis.stage import run\n",
    "pivot_analysis/stage.py": """'Module.'
class Settings:
    'Class.'
    size = 3  # comment
    'Attribute.'
def run():
    'Function.'
    from pivot_analysis.helper import help
    return "templates/page.html"
""",
    "pivot_analysis/helper.py": "help = 1\n",
    "pivot_analysis/unused.py": "unused = 1\n",
    "pivot_analysis/templates/page.html": "<p>",
}


@pytest.fixture
def digest_after(tmp_path, monkeypatch):
    """The digest of a new checkout, in a folder of its own, with one text replaced."""
    numbers = itertools.count()

    def checkout(old, new):
        assert any(old in text for text in FILES.values())
        root = tmp_path / str(next(numbers))
        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text.replace(old, new))
        monkeypatch.setattr(digest, "PACKAGE", root / "pivot_analysis")
        return digest.code_digest(root / "script.py")

    return checkout


@pytest.mark.parametrize(
    "old", ["Module.", "Class.", "Attribute.", "Function.", "comment", "unused"]
)
def test_prose_and_unused_modules_do_not_count(digest_after, old):
    assert digest_after(old, "other") == digest_after("", "")


def test_layout_does_not_count(digest_after):
    assert digest_after("size = 3", "size = (\n3)\n") == digest_after("", "")


@pytest.mark.parametrize(("old", "new"), [("3", "4"), ("help = 1", "help = 2"), ("<p>", "<b>")])
def test_code_and_assets_count(digest_after, old, new):
    assert digest_after(old, new) != digest_after("", "")
