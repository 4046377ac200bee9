"""IDs, match files and saves. Each format has ``loads`` and most have ``dumps``, like `json`."""

from backgammon.formats import fibs, gnubg, json, mat, notes, ogid, sgf, xg, xgid
from backgammon.formats._any import load, load_all
from backgammon.formats._id_text import parse_id
from backgammon.formats._table.sources import table

__all__ = [
    "fibs",
    "gnubg",
    "json",
    "load",
    "load_all",
    "mat",
    "notes",
    "ogid",
    "parse_id",
    "sgf",
    "table",
    "xg",
    "xgid",
]
