"""Files of estimates, counts and covariances, as people save them."""

from .columns import ColumnNames
from .data import Data, read_data
from .records import Choice, tidy
from .sheet import Dialect

__all__ = ["Choice", "ColumnNames", "Data", "Dialect", "read_data", "tidy"]
