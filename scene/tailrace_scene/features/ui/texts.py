"""The texts that elements take from scenes, scripts and players, and their bounds."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from tailrace_scene.core import limits
from tailrace_scene.core.values import ShownText

QR_BYTES_MAX = 1024  # 121 modules a side, which a phone can still read from a large screen
TYPED_LENGTH_MAX = 1024
ROWS_MAX = 500
COLUMNS_MAX = 8
ROWS_LENGTH_MAX = 32_768  # characters in one list, all of which a browser is sent

Cells = tuple[str, ...]

_SURROGATE = re.compile("[\ud800-\udfff]")
_BREAK = re.compile("\r\n|[\t\n\v\f\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def check_text(text: str) -> str:
    if len(text) > limits.TEXT_LENGTH_MAX:
        raise ValueError(f"a text has at most {limits.TEXT_LENGTH_MAX} characters, not {len(text)}")
    if _SURROGATE.search(text):
        raise ValueError("a text cannot hold half of a surrogate pair")
    return text


def check_qr_text(text: str) -> str:
    if (size := len(check_text(text).encode())) > QR_BYTES_MAX:
        raise ValueError(f"a QR code holds at most {QR_BYTES_MAX} bytes of UTF-8, not {size}")
    return text


def check_rows(rows: tuple[Cells, ...]) -> tuple[Cells, ...]:
    if len(rows) > ROWS_MAX:
        raise ValueError(f"a list has at most {ROWS_MAX} rows")
    if any(len(row) > COLUMNS_MAX for row in rows):
        raise ValueError(f"a row has at most {COLUMNS_MAX} cells")
    if (length := sum(len(check_text(cell)) for row in rows for cell in row)) > ROWS_LENGTH_MAX:
        raise ValueError(f"a list has at most {ROWS_LENGTH_MAX} characters, not {length}")
    return rows


def one_line(text: str) -> str:
    """Breaks and tabs become spaces, other controls go, and half a surrogate pair is U+FFFD."""
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", _BREAK.sub(" ", text)))


def _as_cells(row: object) -> object:
    return row if isinstance(row, list | tuple) else [row]


_Row = Annotated[
    tuple[ShownText, ...],
    BeforeValidator(_as_cells, json_schema_input_type=str | float | list[str | float]),
]
Rows = Annotated[tuple[_Row, ...], AfterValidator(check_rows)]
