"""Time whole processes against their peers, and print each figure beside its target.

Needs the `test` extra for scikit-learn. Three rows need Yelp, from PIVOT_MIRROR or the network,
and `trees` needs the parser (docs/structure.md).
"""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import BenchmarkError, Run, median, python

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs.py"
MEMORY_LIMIT = 2.0
ACCURACY_MARGIN = 0.005
"""Accuracy counts as equal when ours is at most this far below the peer's."""


@dataclass
class Row:
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool

    def __str__(self) -> str:
        cells = [self.work, self.ours, self.peer, self.ratio, self.target]
        return f"| {' | '.join(cells)} | {'yes' if self.met else '**no**'} |"


def short(count: int) -> str:
    return f"{count / 1e6:g}M" if count >= 1_000_000 else f"{count:,}"


def with_accuracy(run: Run) -> str:
    return f"{run}, {run.report['accuracy']:.2%} correct"


def as_accurate(ours: Run, peer: Run) -> bool:
    return ours.report["accuracy"] >= peer.report["accuracy"] - ACCURACY_MARGIN


@dataclass
class Benchmark:
    """A method for each row of the table."""

    folder: Path
    size: int
    repeats: int

    def data(self, kind: str, count: int) -> Path:
        path = self.folder / (f"{kind}-{count}" + ("" if kind == "folder" else ".csv"))
        if not path.exists():
            python(HERE / "generate.py", kind, count, path)
        return path

    def repeated(self, run: Callable[[], Run]) -> Run:
        return median([run() for _ in range(self.repeats)])

    def analyze(self, path: Path, *flags: str) -> Run:
        return python("-m", "pivot_analysis", "analyze", path, "--json", *flags)

    def analyze_folder(self, count: int) -> Run:
        return self.analyze(self.data("folder", count), "--tokenizer", "whitespace")

    @cached_property
    def analyzed(self) -> Run:
        return self.repeated(lambda: self.analyze_folder(self.size))

    def run_workflow(self, count: int) -> Run:
        dataset = {"path": str(self.data("folder", count)), "tokenizer": "whitespace"}
        config = {"datasets": {"generated": dataset}, "include": ["generated"], "offline": True}
        with TemporaryDirectory(dir=self.folder) as out:
            Path(out, "config.yaml").write_text(json.dumps(config))
            where = ["--snakefile", HERE.parent / "Snakefile", "--directory", out]
            return python("-m", "snakemake", "results/pivots/generated/paper", *where, "-c", "all")

    def versus(self, work: str, ours: Run, peer: Run, most: float, target: str) -> Row:
        if ours.report["rows"] != peer.report["rows"]:
            raise BenchmarkError(f"{work}: the two programs read different numbers of rows.")
        ratio = ours.seconds / peer.seconds
        return Row(
            work, str(ours), f"CountVectorizer: {peer}", f"{ratio:.2f}", target, ratio <= most
        )

    def whitespace(self) -> Row:
        peer = self.repeated(
            lambda: python(PROGRAMS, "count_folder", self.data("folder", self.size))
        )
        work = f"`analyze --tokenizer whitespace`, {short(self.size)} sentences in class files"
        return self.versus(work, self.analyzed, peer, 1 / 3, "at most 1/3")

    def csv(self) -> Row:
        path = self.data("csv", self.size)
        ours = self.repeated(lambda: self.analyze(path))
        work = f"`analyze`, {short(self.size)} untokenised sentences in a CSV"
        return self.versus(work, ours, python(PROGRAMS, "count_csv", path), 1, "at most 1")

    def scaling(self, work: str, small: Run, large: Run) -> Row:
        ratio = large.seconds / small.seconds
        return Row(
            f"{work}, {short(10 * self.size)} sentences",
            str(large),
            f"itself on {short(self.size)}: {small}",
            f"{ratio:.1f}",
            f"at most 11, under {MEMORY_LIMIT:g} GB",
            ratio <= 11 and large.gigabytes < MEMORY_LIMIT,
        )

    def scale(self) -> Row:
        return self.scaling("`analyze`", self.analyzed, self.analyze_folder(10 * self.size))

    def workflow(self) -> Row:
        runs = map(self.run_workflow, (self.size, 10 * self.size))
        return self.scaling("The workflow's prepare and pivot rules", *runs)

    def logistic(self) -> Row:
        path = self.data("folder", self.size)
        ours, peer = (python(PROGRAMS, name, path) for name in ("logistic", "sklearn_logistic"))
        ratio, fits = ours.seconds / peer.seconds, [r.report["fit_seconds"] for r in (ours, peer)]
        return Row(
            f"Logistic baseline, {short(self.size)} sentences, from text",
            with_accuracy(ours),
            f"scikit-learn: {with_accuracy(peer)}",
            f"{ratio:.2f} (fitting alone: {fits[0] / fits[1]:.2f})",
            "at most 1, at equal accuracy",
            ratio <= 1 and as_accurate(ours, peer),
        )

    def cnn(self) -> Row:
        path = self.folder / "yelp"
        if not path.exists():
            python(PROGRAMS, "prepare_yelp", path)
        ours, peer = (python(PROGRAMS, name, path) for name in ("cnn", "plain_cnn"))
        ratio = ours.seconds / peer.seconds
        return Row(
            f"Kim CNN, one epoch of reduced Yelp ({short(ours.report['sentences'])} sentences)",
            with_accuracy(ours),
            f"plain torch padded to 30 words: {with_accuracy(peer)}",
            f"{ratio:.2f}",
            "at most 1/2, at equal accuracy",
            ratio <= 1 / 2 and as_accurate(ours, peer),
        )

    def audit(self) -> Row:
        count = self.size // 2
        corpus = self.folder / f"corpus-{self.size}"
        if not corpus.exists():
            python(PROGRAMS, "prepare", self.data("folder", self.size), corpus)
        ours = python(PROGRAMS, "audit", corpus, self.data("pairs", count))
        work = f"Audit of {short(count)} pairs in a CSV, both protocols, on a prepared corpus"
        return Row(work, str(ours), "", "", "under 15 s", ours.seconds < 15)

    def trees(self) -> Row:
        path, pairs = self.yelp_csv(), self.folder / "yelp-rewrites.csv"
        if not pairs.exists():
            python(PROGRAMS, "yelp_rewrites", pairs)
        command = ("-m", "pivot_analysis", "audit", "--train", path, f"people={pairs}", "--json")
        plain = self.repeated(lambda: python(*command))
        ours = self.repeated(lambda: python(*command, "--parser", "en_core_web_sm"))
        count = ours.report["systems"]["people"]["parsed_pairs"]
        work = f"`audit --parser en_core_web_sm`, {count:,} Yelp pairs"
        peer, ratio = f"itself without a parser: {plain}", f"{ours.seconds / plain.seconds:.1f}"
        return Row(work, str(ours), peer, ratio, "under 10 s", ours.seconds < 10)

    def yelp_csv(self) -> Path:
        path = self.folder / "yelp.csv"
        if not path.exists():
            python(PROGRAMS, "yelp_csv", path)
        return path

    def yelp(self) -> Row:
        path = self.yelp_csv()
        ours = self.repeated(lambda: self.analyze(path, "--out", str(self.folder / "out")))
        work = f"`analyze --out`, Yelp's {ours.report['rows']:,} dev rows in a CSV"
        met = ours.seconds < 4 and ours.gigabytes < 0.4
        return Row(work, str(ours), "", "", "under 4 s and 0.4 GB", met)

    def large(self) -> Row:
        path = self.data("folder", 10 * self.size)
        logistic, cnn = (python(PROGRAMS, name, path) for name in ("logistic", "large_cnn"))
        return Row(
            f"Baselines on {short(10 * self.size)} sentences",
            f"logistic: {with_accuracy(logistic)}; "
            f"CNN, its first {cnn.report['steps']} steps: {cnn}",
            *("", "", f"under {2 * MEMORY_LIMIT:g} GB"),
            max(logistic.gigabytes, cnn.gigabytes) < 2 * MEMORY_LIMIT,
        )


ROWS = (
    "whitespace",
    "csv",
    "scale",
    "workflow",
    "logistic",
    "cnn",
    "audit",
    "trees",
    "yelp",
    "large",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)} (all)")
    parser.add_argument("--data", type=Path, default=HERE / "data", help="kept between runs")
    parser.add_argument("--size", type=int, default=1_000_000, help="sentences (%(default)s)")
    parser.add_argument("--repeats", type=int, default=3, help="of short runs; the median counts")
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"no row {unknown[0]!r}: choose from {', '.join(ROWS)}")
    benchmark = Benchmark(args.data.resolve(), args.size, max(1, args.repeats))
    benchmark.folder.mkdir(parents=True, exist_ok=True)
    print("| Work | Time and peak memory | Compared with | Time ratio | Target | Met |")
    print("|---|---|---|---|---|---|", flush=True)
    status = 0
    for name in args.rows or ROWS:
        try:
            row = getattr(benchmark, name)()
        except BenchmarkError as error:
            print(f"The {name} row was not measured. {error}", file=sys.stderr)
            status = 1
        else:
            print(row, flush=True)
            status |= not row.met
    return status


if __name__ == "__main__":
    sys.exit(main())
