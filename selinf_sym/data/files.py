"""From a path, a stream or a table to a sheet. A file's suffix says how it is stored."""

import io
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any

from .delimited import TextSheet
from .labels import as_pandas, is_table, quote_all
from .sheet import FrameSheet, Sheet

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
COMPRESSED = {".gz": "gzip", ".bgz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": ZSTD}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# The extra of selinf-sym that installs each optional reader.
EXTRAS = {"python_calamine": "excel", "pyarrow": "parquet", "backports.zstd": "zstd"}


def is_file(source: Any) -> bool:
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
        elif name:
            source = stack.enter_context(open(os.path.expanduser(name), "rb"))
        if is_table(source):
            yield FrameSheet(as_pandas(source))
        elif suffix in PARQUET:
            with _unpacking(name, "pyarrow"):
                frame = import_module("pandas").read_parquet(source, engine="pyarrow")
            yield FrameSheet(frame, name)
        elif suffix in WORKBOOKS:
            yield TextSheet(_worksheet(source, name, worksheet), name)
        elif isinstance(source, io.TextIOBase):
            yield TextSheet(source, name)  # type: ignore[arg-type]
        else:
            if suffix == ".zip" or suffix in COMPRESSED:
                source = stack.enter_context(io.BufferedReader(_Decompressed(source, name, suffix), 2**18))
            try:
                stream = io.TextIOWrapper(source, encoding)
            except LookupError:
                raise ValueError(f"encoding={encoding!r} is unknown: try utf-8, cp1252 or utf-16.") from None
            stack.callback(stream.detach)
            yield TextSheet(stream, name)


@contextmanager
def _unpacking(name: str, reader: str) -> Iterator[None]:
    """Name the extra that a file needs, and turn each reader's own errors into one kind."""
    try:
        import_module(reader)
    except ImportError:
        advice = f': pip install "selinf-sym[{EXTRAS[reader]}]"' if reader in EXTRAS else "."
        raise ImportError(f"{name}: reading it needs {reader}{advice}") from None
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"{name}: the file is damaged, or is not what its suffix says ({error}).") from error


class _Decompressed(io.RawIOBase):
    """The bytes in a compressed file."""

    def __init__(self, file: IO[bytes], name: str, suffix: str) -> None:
        self._name, self._reader = name, COMPRESSED.get(suffix, "zipfile")
        with _unpacking(name, self._reader):
            if suffix != ".zip":
                self._stream = import_module(self._reader).open(file, "rb")
                return
            archive = zipfile.ZipFile(file)
            members = [it for it in archive.namelist() if not it.endswith("/") and "__MACOSX/" not in it]
            self._stream = archive.open(members[0])
        if len(members) > 1:
            raise ValueError(f"{name}: the archive holds {quote_all(members)}. Unpack the one to read.")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _unpacking(self._name, self._reader):
            return self._stream.readinto(buffer)


def _worksheet(file: IO[bytes], name: str, worksheet: str | None) -> io.StringIO:
    """Return a worksheet as CSV with every digit, since it may have titles and footers as text does."""
    with _unpacking(name, "python_calamine"):
        options = {"header": None, "dtype": object, "na_filter": False, "engine": "calamine"}
        book = import_module("pandas").read_excel(file, sheet_name=None, **options)
    filled = [title for title, frame in book.items() if frame.size] or list(book)[:1]
    if worksheet not in book and (worksheet is not None or len(filled) != 1):
        raise ValueError(f"{name}: choose one of the sheets {quote_all(filled)} with sheet=.")
    return io.StringIO(
        book[filled[0] if worksheet is None else worksheet].to_csv(header=False, index=False), None
    )
