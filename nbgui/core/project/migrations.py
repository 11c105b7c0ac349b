"""Upgrading the rows of an older project file to the present format. `docs/stored-files.md` lists the versions."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

Row = tuple[str, str, str | None]
"""An entry's kind, key and value, the last two as JSON."""

_UNKNOWN_CONTENT = "0" * 64
_IN_CACHE = re.compile(r"/unpacked/[0-9a-f]{16}/\d+--?\d+/([^/]+)/(.+)")


def upgraded(rows: Sequence[Row], version: int) -> Sequence[Row]:
    """Return the rows of a file of that format version as the present version has them, in the same order."""
    for step in _STEPS[version - 1 :]:
        rows = step(rows)
    return rows


def _from_version_1(rows: Sequence[Row]) -> list[Row]:
    """Give each file a successor in place of its marks of change, and a path in its zip in place of one in the cache.

    Version 1 let a label stay on a file whose content had changed, and forgot the content that it was given to. Such
    an entry gets a digest that no file has, so its label is held back until the user keeps it.
    """
    facts = {json.loads(key): json.loads(value) for kind, key, value in rows if kind == "project" and value}
    read = [source["path"] for source in facts.get("sources", ())] + [facts.get("options", {}).get("test") or ""]
    zips = {PurePosixPath(path.replace("\\", "/")).stem.strip(". "): path for path in reversed(read) if _is_zip(path)}
    placed = {key for kind, key, value in rows if kind == "placed" and value not in (None, "null", '"unlabelled:"')}

    def file_entry(key: str, value: str) -> str:
        path, stamp, digest, label, role, decodes, broken, _, changed = json.loads(value)
        if (cached := _IN_CACHE.search(path.replace("\\", "/"))) and cached[1] in zips:
            path = f"{zips[cached[1]]}/{cached[2]}"
        digest = _UNKNOWN_CONTENT if changed and (label or key in placed) else digest
        return json.dumps([path, stamp, digest, label, role, decodes, broken, ""])

    return [(kind, key, file_entry(key, value) if kind == "files" and value else value) for kind, key, value in rows]


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


_STEPS: tuple[Callable[[Sequence[Row]], Sequence[Row]], ...] = (_from_version_1,)
FORMAT_VERSION = len(_STEPS) + 1
