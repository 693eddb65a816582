"""Saying why a model cannot be used, and blaming the right thing."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prooflisten.errors import ModelError, typed_line

_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENOTDIR, errno.EEXIST)


class ModelFilesError(ModelError):
    """The files are out of reach or damaged. The message has its own remedy, since no setting is at fault."""


@contextmanager
def failing_as(what: str, remedy: str) -> Iterator[None]:
    """Turns the errors of model libraries, which can be anything, into one line."""
    try:
        yield
    except ModelFilesError as error:
        raise ModelError(f"{what}: {error}") from error
    except (ModelError, MemoryError):
        raise
    except Exception as error:
        raise ModelError(f"{what}: {typed_line(error).rstrip('.')}; {remedy}") from error


@contextmanager
def writing_to(cache: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNWRITABLE:
            raise
        raise ModelFilesError(
            f"the model cache {cache} cannot be written ({error.strerror}); set model_cache to a folder with room"
        ) from error
