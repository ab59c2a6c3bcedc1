"""Every limit on a file. Past one, the file is refused with the limit named."""

from dataclasses import dataclass

from verifiers.report import Refused, finding, term


@dataclass(frozen=True)
class Limit:
    name: str
    most: int

    def refusal(self, found: int | str) -> Refused:
        return Refused(
            finding(
                "The limit on %(limit)s is %(most)s, and this has %(found)s. "
                "Split it or make it smaller.",
                code="limit",
                limit=term(self.name),
                most=f"{self.most:,}",
                found=f"{found:,}" if isinstance(found, int) else found,
            )
        )

    def enforce(self, found: int) -> None:
        if found > self.most:
            raise self.refusal(found)


FILE_BYTES = Limit("file size in bytes", 8 << 30)
TEXT_BYTES = Limit("text size in bytes", 128 << 20)
TABLE_BYTES = Limit("table size in bytes", 1 << 30)
CHARACTERS = Limit("characters", 50_000_000)
JSON_DEPTH = Limit("JSON nesting depth", 200)
ARCHIVE_DEPTH = Limit("archive nesting depth", 3)
ARCHIVE_ENTRIES = Limit("archive entries", 100_000)
EXPANDED_BYTES = Limit("expanded size in bytes", 4 << 30)
EXPANSION_RATIO = Limit("expansion ratio", 200)
PIXELS = Limit("pixels", 150_000_000)
FRAME_PIXELS = Limit("pixels in all frames", 1_000_000_000)
PAGES = Limit("pages", 5_000)
COLUMNS = Limit("columns", 16_384)
CELLS = Limit("cells in a sheet", 100_000_000)
RESULT_ROWS = Limit("rows in a query's result", 1_000)
DIFF_BYTES = Limit("diff size in bytes", 16 << 20)

# A small file may be as repetitive as it likes: the ratio counts only above this expanded size.
RATIO_FREE_BYTES = 32 << 20
PARSER_SECONDS = 120
TABLE_MEMORY_MB = 6144
PATTERN_SECONDS = 5
# Findings of one kind that are listed one by one. The rest are counted.
LISTED = 10
