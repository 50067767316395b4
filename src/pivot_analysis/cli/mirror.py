"""`pivots mirror export DIR`: what was downloaded, in the layout that `PIVOT_MIRROR` reads."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from pivot_analysis.datasets.registry import read_yaml
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import LISTING, export_mirror

CONFIG = Path("config.yaml")


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    summary = "copy the downloaded data files to a folder that can serve as a mirror"
    export = actions.add_parser("export", help=summary, description=summary, allow_abbrev=False)
    export.add_argument("folder", metavar="DIR", type=Path, help="made if absent, else added to")
    export.add_argument(
        "--cache",
        metavar="DIR",
        type=Path,
        help="where the downloads are (default: PIVOT_CACHE, the config's cache, or ./resources)",
    )
    export.add_argument(
        "--configfile",
        metavar="FILE",
        type=Path,
        help=f"the workflow's config (default: ./{CONFIG}, if there is one)",
    )


def run(args: Namespace) -> int:
    config = args.configfile or (CONFIG if CONFIG.is_file() else None)
    sources = Sources.from_config(read_yaml(config) if config else {})
    if args.cache:
        sources = replace(sources, cache=args.cache)
    export = export_mirror(sources, args.folder)
    for path in export.corrupt:
        print(f"Left out, because the cached copy is corrupt: {path}", file=sys.stderr)
    print(
        f"Exported {len(export.files)} files ({export.size / 1e6:.1f} MB) to {args.folder}. "
        f"Set PIVOT_MIRROR to that folder to use them.\nSee the licences in {LISTING} before "
        "you share it."
    )
    return 0
