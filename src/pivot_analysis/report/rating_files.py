"""The files of `pivots preferences`: a sample's sheet, page and key, and a fit."""

from collections.abc import Iterable

import pandas as pd

from pivot_analysis.evaluation.human.preferences import blinded_sheet, write_key
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.out_folder import OutFiles, staged
from pivot_analysis.report.page import write_page
from pivot_analysis.signature import words_digest
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath

FILES = OutFiles(
    "preferences sample",
    ("sheet.csv", "rate.html", "key.json"),
    keep_because="it exists, and raters' answers may depend on it",
)
FIT_FILES = OutFiles("preferences fit", ("fit.json", "preferences.json"))


def write_rating_files(folder: StrPath, key: pd.DataFrame, inputs: Iterable[StrPath] = ()) -> None:
    """Write `FILES`. An earlier sample is never replaced, since answers depend on its key."""
    sheet = blinded_sheet(key)
    with staged(folder, FILES, inputs) as stage:
        write_key(stage / "key.json", key)
        write_csv(stage / "sheet.csv", sheet)
        pairs = sheet.drop(columns="choice").map(escape_terminal).to_dict("records")
        write_page(stage / "rate.html", "rate.html", pairs=pairs, sheet=words_digest(key["id"]))
