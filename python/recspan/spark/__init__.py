"""recspan on a Spark cluster: Spark schedules the splits, and the Rust core reads them.

The package must be installed on the driver and on every executor.
"""

from ._clean import clean
from ._rows import check, stats
from ._source import read, register

__all__ = ["check", "clean", "read", "register", "stats"]
