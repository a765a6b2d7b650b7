"""Turns recspan's errors into Python's usual exceptions."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native
from ._row_classes import CleanRow

# `OSError` picks its subclass by these.
ERRNO_OF_KIND = {
    "not_found": errno.ENOENT,
    "permission_denied": errno.EACCES,
    "credentials": errno.EACCES,
    "symlink_loop": errno.ELOOP,
    "timeout": errno.ETIMEDOUT,
    "unsupported": errno.ENOTSUP,
}


class RecspanWarning(UserWarning):
    """What the command line warns of, such as a file that is not what it is read as."""


class OverBudget(Exception):
    """`clean` rejected more than `max_rejects` allows, and so wrote no `_SUCCESS`."""

    def __init__(self, rows: list[CleanRow]) -> None:
        super().__init__(rows)
        self.rows = rows
        """What `clean` would have returned. The last is the "budget"."""

    def __str__(self) -> str:
        budget = self.rows[-1]
        salvaged = ", and no budget covers a salvaged file" if budget.faulty_files else ""
        return (
            f"{budget.rejected_records} of {budget.records} records were rejected, "
            f"and max_rejects allows {budget.allowed_records}{salvaged}"
        )


def exception(kind: str, path: str | None, offset: int | None, message: str) -> Exception:
    if offset is not None:
        message = f"at byte {offset}: {message}"
    if kind == "invalid_input":
        return ValueError(message if path is None else f"{path!r}: {message}")
    if kind == "network":
        return ConnectionError(errno.EIO, message, path)
    return OSError(ERRNO_OF_KIND.get(kind, errno.EIO), message, path)


@contextmanager
def usual_exceptions() -> Iterator[None]:
    try:
        yield
    except _native.Failure as failure:
        raise exception(*failure.args) from None
