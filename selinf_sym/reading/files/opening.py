"""From a path, a stream or a table to a sheet. A file's suffix says how it is stored."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ..._validate import MAX_ITEMS
from ...model.labels import as_pandas, is_table, quote_all
from .delimited import HEAD_LINES, TextSheet
from .sheet import FrameSheet, Sheet, Source

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
READERS = {".gz": "gzip", ".bgz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": ZSTD, ".zip": "zipfile"}
READERS |= {".parquet": "pyarrow", ".pq": "pyarrow", **dict.fromkeys(WORKBOOKS, "python_calamine")}
# The extra of selinf-sym that installs each optional reader.
EXTRAS = {"python_calamine": "excel", "pyarrow": "parquet", "backports.zstd": "zstd"}
# A row of the largest covariance, 5000 numbers of 25 characters, is an eighth of this.
MAX_LINE = 10**6
# Room for a blank line after every row.
MAX_LINES = 2 * MAX_ITEMS + HEAD_LINES
# A workbook stores a date as its midnight.
_MIDNIGHT = re.compile(r" 00:00:00(?<=\d{4}-\d\d-\d\d 00:00:00)")
DAMAGED = "the file is damaged, or is not what its suffix says ({!r})."


def is_file(source: object) -> bool:
    """Tell whether `source` is a path or an open file."""
    return isinstance(source, str | os.PathLike | io.IOBase)


@contextmanager
def open_sheet(source: Any, encoding: str, worksheet: str | None = None) -> Iterator[Sheet]:
    """Open a table, a file, or standard input for "-"."""
    name = "" if is_table(source) or isinstance(source, io.IOBase) else os.fsdecode(source)
    suffix = os.path.splitext(name)[1].lower()
    if worksheet is not None and suffix not in WORKBOOKS:
        raise ValueError(f"sheet= names a sheet of a workbook, such as an {WORKBOOKS[0]} file.")
    with ExitStack() as stack:
        if name == "-":
            if sys.stdin is None:
                raise ValueError("standard input is closed: name a file.")
            name, source = "standard input", sys.stdin.buffer
        elif os.path.isdir(path := os.path.expanduser(name)) and any(Path(path).rglob("*.parquet")):
            source = _unpacked(Path(path), name, "pyarrow", None)
        elif name:
            source = stack.enter_context(open(path, "rb"))
            source = _unpacked(source, name, READERS[suffix], worksheet) if suffix in READERS else source
        if is_table(source):
            yield FrameSheet(as_pandas(source), name)
            return
        if not isinstance(source, io.TextIOBase):
            try:
                source = io.TextIOWrapper(source, encoding, "surrogateescape")
            except LookupError:
                raise ValueError(f"encoding={encoding!r} is unknown: try utf-8, cp1252 or utf-16.") from None
            stack.callback(source.detach)
        lines = chain.from_iterable(_chunks(source, Source(name)))
        first = next(lines, "")
        yield (_json_lines if first.lstrip().startswith('{"') else TextSheet)(chain([first], lines), name)


def _json_lines(lines: Iterator[str], name: str) -> Sheet:
    """Return a table with a row for each object. A nested field is a column such as "scores.ash"."""
    import pandas as pd

    records = []
    for row, line in enumerate(lines, 1):
        try:
            records += [dict(json.loads(line))] if line.strip() else []
        except (ValueError, TypeError, RecursionError) as error:
            raise Source(name).error(f"this line is not one JSON object ({error}).", row) from None
    nested = any(isinstance(value, dict) for value in records[0].values())
    return FrameSheet(pd.json_normalize(records, max_level=2) if nested else pd.DataFrame(records), name)


def _unpacked(file: IO[bytes] | Path, name: str, reader: str, worksheet: str | None) -> Any:
    """Return the table or the stream that a file holds. A worksheet is text, since it may have titles too."""
    try:
        module = import_module(reader)
        if reader == "pyarrow":
            return import_module("pandas").read_parquet(file, engine=reader)
        if reader == "zipfile":
            archive = module.ZipFile(file)
            members = [it for it in archive.namelist() if not it.endswith("/") and "__MACOSX/" not in it]
            if len(members) == 1:
                return archive.open(members[0])
            problem = f"the archive holds {quote_all(members) or 'no file'}. Unpack the one to read."
        elif reader == "python_calamine":
            options = {"header": None, "dtype": object, "na_filter": False, "engine": "calamine"}
            book = import_module("pandas").read_excel(file, sheet_name=None, **options)
            filled = [title for title, frame in book.items() if frame.size] or list(book)[:1]
            if worksheet in book or (worksheet is None and len(filled) == 1):
                text = book[worksheet or filled[0]].to_csv(header=False, index=False)
                return io.StringIO(_MIDNIGHT.sub("", text))
            problem = f"choose one of the sheets {quote_all(filled)} with sheet=."
        else:
            return module.open(file, "rb")
    except ImportError:
        advice = f': pip install "selinf-sym[{EXTRAS[reader]}]"' if reader in EXTRAS else "."
        raise ImportError(f"{name}: reading it needs {reader}{advice}") from None
    except Exception as error:  # each reader has its own kinds
        problem = DAMAGED.format(error)
    raise ValueError(f"{name}: {problem}")


def _chunks(stream: io.TextIOBase, source: Source) -> Iterator[io.StringIO]:
    """Yield the text, many whole lines at a time."""
    row = 1
    while True:
        try:
            text = stream.read(2**16) + stream.readline(MAX_LINE)
            text.encode()  # fails at a byte that was not decoded
        except UnicodeError as error:
            raise source.error(
                f"this is not {stream.encoding} text. Save it as CSV UTF-8, or name its encoding, such as "
                "encoding='cp1252' or encoding='utf-16'. Other kinds of file need their suffix, such as .gz.",
                row + (text.count("\n", 0, error.start) if isinstance(error, UnicodeEncodeError) else 0),
            ) from None
        except Exception as error:
            raise source.error(DAMAGED.format(error)) from error
        if not text:
            return
        if len(text) - (end := text.rfind("\n", 0, -1)) > MAX_LINE:
            problem = f"the line is past the limit of {MAX_LINE} characters."
            raise source.error(problem, row + text.count("\n", 0, end + 1))
        if (row := row + text.count("\n")) > MAX_LINES + 1:
            raise source.error(f"the file is past the limit of {MAX_LINES} lines.")
        yield io.StringIO(text.removeprefix("\ufeff"), newline=None)
