"""The files of `pivots preferences sample`: the sheet, the raters' page and the key."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.human.preferences import blinded_sheet, write_key
from pivot_analysis.report import page
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.out_folder import check_out_folder, staged
from pivot_analysis.signature import words_digest
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath

FILES = ("sheet.csv", "rate.html", "key.json")


def write_rating_files(folder: StrPath, key: pd.DataFrame, inputs: Iterable[StrPath] = ()) -> None:
    """Write `FILES`. An earlier sample is never replaced, since answers depend on its key."""
    check_out_folder(folder, FILES, inputs)
    if taken := [name for name in FILES if Path(folder, name).exists()]:
        raise InputError(
            f"{Path(folder, taken[0])} exists, and raters' answers may depend on it. "
            "Name another --out."
        )
    sheet = blinded_sheet(key)
    with staged(folder) as stage:
        write_key(stage / "key.json", key)
        write_csv(stage / "sheet.csv", sheet)
        page.write_page(
            stage / "rate.html",
            "rate.html",
            pairs=sheet.drop(columns="choice").map(escape_terminal).to_dict("records"),
            sheet=words_digest(list(key["id"])),
        )
