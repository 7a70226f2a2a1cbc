"""How much input is too much. Each limit is far above what platforms and collectors produce."""

RECORD_SIZE = 16 * 2**20  # one message, line, row or element; a page of 500 tweets is about 4 MB
NESTING = 1024  # levels of JSON: orjson's own limit
BAD_IN_A_PAGE = 10_000  # bad posts in one record, after which the rest of it is refused
TEXT_LENGTH = 100_000  # characters; X allows 25,000
NAME_LENGTH = 512  # characters in an id or an account's name
EXPANSION = 500  # times what has been read of a file, once it has unpacked to more than EXPANSION_FLOOR
EXPANSION_FLOOR = 32 * 2**20
ARCHIVE_DEPTH = 4  # a .jsonl.gz in a .tar.gz is 3
SHEET_CELLS = 50_000_000  # a sheet is held in memory

TOO_LARGE = f"the record is larger than {RECORD_SIZE >> 20} MB"
TOO_DEEP = f"the record is nested more than {NESTING:,} levels deep"
