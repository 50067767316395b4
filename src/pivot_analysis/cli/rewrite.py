"""`pivots rewrite MODEL FILE --to CLASS`: a trained model on a user's own sentences."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from pivot_analysis.errors import InputError
from pivot_analysis.messages import plural


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder such as results/transfer/yelp/cg")
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs="?",
        help="a sentence on each line, or a table (default: standard input)",
    )
    parser.add_argument("--to", metavar="CLASS", required=True, help="the class to write in")
    parser.add_argument(
        "--text", action="append", metavar="SENTENCE", help="in place of FILE; may be repeated"
    )
    parser.add_argument("--text-column", metavar="C", help="a table's column, by name or number")
    parser.add_argument("--encoding", help="of FILE (default: detected)")
    parser.add_argument("--beam", type=int, default=1, metavar="N", help="default: 1, greedy")
    parser.add_argument("--device", default="auto", choices=("auto", "cpu", "cuda", "mps"))
    parser.add_argument("--keep-unk", action="store_true", help="leave <unk> as the model wrote it")
    parser.add_argument(
        "--out", type=Path, metavar="CSV", help="also write source, output and target, to audit"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, not a rewrite a line")


def run(args: Namespace) -> int:
    import pandas as pd

    from pivot_analysis.classifiers.device import choose_device, describe_device
    from pivot_analysis.cli.terminal import Screen, print_json
    from pivot_analysis.corpus.tokenize import tokenize
    from pivot_analysis.inputs.table import read_sentences
    from pivot_analysis.report.escape import escape_terminal
    from pivot_analysis.report.out_folder import OutFiles, check_out_folder, staged
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.transfer.rewriter import Rewriter

    if args.text and args.file:
        raise InputError("Give FILE or --text, not both.")
    if args.out:
        if args.out.suffix.lower() != ".csv":
            raise InputError(f"--out writes a CSV file, so its name must end in .csv: {args.out}")
        files = OutFiles("rewrite", (args.out.name,))
        check_out_folder(args.out.parent, files, [args.file] if args.file else [])
    device = choose_device(args.device)
    model = Rewriter.load(args.model, device.type)
    texts, readings = args.text, []
    warnings: list[str] = []
    if not texts:
        texts, reading, warnings = read_sentences(args.file or "-", args.text_column, args.encoding)
        if not any(texts):
            raise InputError(f"{reading.file}: holds no sentences.")
        readings = [asdict(reading)]
        Screen().notes([reading], [])
    print(f"rewriting {plural(len(texts), 'text')} on {describe_device(device)}", file=sys.stderr)
    outputs = model.rewrite(texts, args.to, beam=args.beam, restore_unknown=not args.keep_unk)
    if long := sum(len(tokenize(text)) > model.max_length for text in texts):
        warnings.append(
            f"{long:,} of {len(texts):,} texts have more than {model.max_length} words, longer "
            "than any that the model learnt from. Split them into sentences."
        )
    pairs = pd.DataFrame({"source": texts, "output": outputs, "target": args.to})
    if args.out:
        with staged(args.out.parent, files) as stage:
            write_csv(stage / args.out.name, pairs)
    if args.json:
        print_json(
            {"rewrites": pairs.to_dict("records"), "readings": readings, "warnings": warnings}
        )
    else:
        print("\n".join(map(escape_terminal, outputs)))
    Screen().notes([], warnings)
    return 0
