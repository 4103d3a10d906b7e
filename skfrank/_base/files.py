"""Writing a file so that it is either whole or untouched."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that takes the place of `path` on success."""
    final = Path(path).expanduser().resolve()
    if not final.parent.is_dir():
        raise FileNotFoundError(
            f"Cannot write {os.fspath(path)!r}: its folder does not exist. Create it first."
        )
    if final.exists() and not final.is_file():
        raise OSError(f"Cannot write {os.fspath(path)!r}: it is not a file. Give a file name.")
    scratch = final.with_name(f".{uuid.uuid4().hex}{final.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, scratch)
        scratch.replace(final)
    except OSError as error:
        if error.errno is None or str(error.filename or scratch) != str(scratch):
            raise
        # The scratch file means nothing to the user.
        reason = os.strerror(error.errno)
        if isinstance(error, PermissionError):
            reason += ". If another program has it open, close it there, or give another name"
        raise OSError(error.errno, reason, os.fspath(path)) from None
    finally:
        scratch.unlink(missing_ok=True)
