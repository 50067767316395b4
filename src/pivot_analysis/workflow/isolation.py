"""Keeping a job inside its conda environment.

Snakemake appends its own `sys.path` to a script's, which is how this package is found in an
environment that does not hold it. Any library missing from the environment would be found the
same way, silently, and built for another Python.
"""

import os
import sys
from pathlib import Path


def isolate_imports() -> None:
    """If another interpreter's paths were appended, keep only this one's.

    Packages that are already imported, this one included, still find their own modules.
    """
    own_library = Path(os.__file__).resolve().parent
    paths = [Path(entry).resolve() for entry in sys.path]
    if any(path != own_library and (path / "os.py").is_file() for path in paths):
        roots = {Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()}
        sys.path[:] = [
            entry
            for entry, path in zip(sys.path, paths, strict=True)
            if any(map(path.is_relative_to, roots))
        ]
