"""Writing a file so that a failure leaves the old one, or none, and never half of the new one."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


def _error(code: int, path: PathLike) -> OSError:
    return OSError(code, os.strerror(code), os.fspath(path))


def _is_stream(path: PathLike) -> bool:
    """Tell whether `path` is a device, a pipe or an open descriptor, which cannot be replaced."""
    descriptor = os.path.abspath(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/"))
    return os.path.exists(path) and (descriptor or not os.path.isfile(path))


def _check_existing_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise _error(errno.ENOTDIR if folder.exists() else errno.ENOENT, folder)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise _error(errno.EACCES, folder)


def check_writable(path: PathLike) -> None:
    """Raise the OSError that writing the file `path` would meet. Nothing is created."""
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        raise _error(errno.EISDIR, path)
    if not _is_stream(path):
        _check_existing_folder(Path(os.path.realpath(path)).parent)
    try:
        os.stat(path)
    except FileNotFoundError:
        return
    if not os.access(path, os.W_OK):
        raise _error(errno.EACCES, path)


def check_folder(path: PathLike) -> None:
    """Raise an OSError unless `path` is, or can be made, a folder to write in. Nothing is created."""
    folder = Path(os.path.realpath(path))
    _check_existing_folder(next(parent for parent in (folder, *folder.parents) if parent.exists()))


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` once the block has ended without an error.

    A symbolic link is followed and an old file's permissions are kept. A device or a pipe, such as
    /dev/stdout, is written directly.
    """
    check_writable(path)
    if _is_stream(path):
        with open(path, "ab") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".selinf-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            raise _error(error.errno, path) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write `text` to `path` as UTF-8, atomically."""
    with atomic_write(path) as file:
        file.write(text.encode())
