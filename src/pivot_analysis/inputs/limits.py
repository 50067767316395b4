"""Sizes beyond which input is refused. Each is far above real use; docs/own-data.md lists them."""

MAX_LINE_BYTES = 10_000_000
MAX_COLUMNS = 2_000
MAX_CLASSES = 200
MAX_NESTING = 50
#: One JSON document or workbook is parsed whole; every other format is streamed.
MAX_DOCUMENT_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 50_000_000_000
#: Text packs about 4 to 1. The ratio is enforced once a file has unpacked to `RATIO_FROM_BYTES`.
MAX_UNPACK_RATIO = 500
RATIO_FROM_BYTES = 100_000_000
