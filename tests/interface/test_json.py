"""The keys and values that each command prints with `--json`."""

import pytest

SYSTEMS = "--train reviews.csv good=good.csv poor=poor.csv"
ANSWERS = "answers.csv --key stored/key.json"
COMMANDS = {
    "analyze": "analyze reviews.csv",
    "analyze_released": "analyze reviews.csv --protocol released --stop-words english",
    "audit": f"audit {SYSTEMS}",
    "evaluate": f"evaluate {SYSTEMS} --scorers local --human good",
    "agreement": f"preferences agreement {ANSWERS}",
    "fit": f"preferences fit {ANSWERS} --train reviews.csv --scorers local --out fit",
    "rewrite": "rewrite stored/model sentences.txt --to positive --device cpu",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_its_keys_and_values(json_of, changes, name):
    assert changes(json_of(COMMANDS[name]), name) == []


def test_the_comparison_allows_new_keys_and_reports_lost_keys_and_moved_values(golden, changes):
    found = golden("agreement") | {"new": 1}
    found["alpha"]["low"] = -1
    assert changes(found, "agreement") == []
    del found["alpha"]["low"]
    found["wins"]["good"] = 0.5
    assert changes(found, "agreement") == ["/alpha/low is missing", "/wins/good is 0.5, not 0.9"]
