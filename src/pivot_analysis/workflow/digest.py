"""What code a script runs, so that editing a module reruns exactly the stages that use it."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Rules pass each dataset's own registry entry as a parameter, so one entry reruns one dataset.
_DECLARED_PER_DATASET = PACKAGE / "datasets"


@dataclass(frozen=True)
class Closure:
    """The package's files that a script reaches, and the other libraries that those import."""

    files: frozenset[Path]
    libraries: frozenset[str]


def _is_inert(node: ast.AST) -> bool:
    """Whether a statement is a docstring, or is there for type checkers only."""
    if isinstance(node, ast.If):
        return getattr(node.test, "id", "") == "TYPE_CHECKING"
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cache
def _syntax_tree(module: Path) -> ast.Module:
    """A module's code, without comments, docstrings and imports for type checkers."""
    tree = ast.parse(module.read_bytes())
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_inert(statement)]
    return tree


def _assets(module: Path, strings: set[str]) -> Iterator[Path]:
    """Templates and data beside a module, or in a folder beside it, that it names."""
    if PACKAGE not in module.parents or module.is_relative_to(_DECLARED_PER_DATASET):
        return
    names = {part for string in strings for part in string.split("/")}
    for entry in module.parent.iterdir():
        if entry.name in names and entry.suffix != ".py" and not (entry / "__init__.py").exists():
            yield from (path for path in (entry, *entry.rglob("*")) if path.is_file())


@cache
def _direct(module: Path) -> Closure:
    imported, strings = set(), set()
    for node in ast.walk(_syntax_tree(module)):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
    parts = [name.split(".") for name in imported]
    own = {PACKAGE.parent.joinpath(*p).with_suffix(".py") for p in parts if p[0] == PACKAGE.name}
    libraries = {p[0] for p in parts} - {PACKAGE.name} - sys.stdlib_module_names
    files = {path for path in own if path.is_file()} | set(_assets(module, strings))
    return Closure(frozenset(files), frozenset(libraries))


@cache
def import_closure(script: Path) -> Closure:
    """Everything that `script` imports, directly or not, including imports inside functions."""
    files: set[Path] = set()
    libraries: set[str] = set()
    waiting = [script]
    while waiting:
        direct = _direct(waiting.pop())
        waiting += [path for path in direct.files - files if path.suffix == ".py"]
        files |= direct.files
        libraries |= direct.libraries
    return Closure(frozenset(files), frozenset(libraries))


@cache
def _content(path: Path) -> bytes:
    # Source text, since the form of `ast.dump` changes with Python's version.
    return ast.unparse(_syntax_tree(path)).encode() if path.suffix == ".py" else path.read_bytes()


def code_digest(script: Path) -> str:
    """A digest of a script and of the package's code and assets that it uses.

    Comments, docstrings, formatting, file times and the place of the checkout do not count.
    """
    files = [script, *sorted(import_closure(script).files)]
    return hashlib.sha256(b"\0".join(map(_content, files))).hexdigest()[:16]
