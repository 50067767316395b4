"""Sizes beyond which input is refused. Each is far above real use; docs/own-data.md lists them."""

MAX_LINE_BYTES = 10_000_000
MAX_COLUMNS = 2_000
MAX_CLASSES = 200
MAX_NESTING = 50
#: A workbook, and a JSON document that is not a list of objects, are held in memory whole.
MAX_WORKBOOK_BYTES = 250_000_000
MAX_DOCUMENT_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 50_000_000_000
#: Text packs about 4 to 1. The ratio is enforced once a file has unpacked to `RATIO_FROM_BYTES`.
MAX_UNPACK_RATIO = 500
RATIO_FROM_BYTES = 100_000_000
