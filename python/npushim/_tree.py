"""Finds the SDK tree. In a wheel it lacks its symbolic links, which are made at its first use."""

from __future__ import annotations

import contextlib
import csv
import json
import os
import shutil
import tempfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def find() -> Path:
    """The tree, complete."""
    packed = PACKAGE / "sdk"
    if not packed.is_dir():
        # This is the package's copy in a tree's python/site-packages.
        return PACKAGE.parents[2]
    manifest = json.loads((PACKAGE / "links.json").read_bytes())
    links: dict[str, str] = manifest["links"]
    if (packed / list(links)[-1]).is_symlink():
        return packed
    if not os.access(packed, os.W_OK):
        return _copy_in_cache(packed, links, manifest["digest"])
    _record(packed, links)
    _link(packed, links)
    return packed


def _link(tree: Path, links: dict[str, str]) -> None:
    for path, target in links.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        # Another process may be doing the same.
        with contextlib.suppress(FileExistsError):
            (tree / path).symlink_to(target)


def _record(tree: Path, links: dict[str, str]) -> None:
    """Has the installer remove the links with the package."""
    for record in PACKAGE.parent.glob("npushim-*.dist-info/RECORD"):
        with record.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([(tree / path).relative_to(PACKAGE.parent), "", ""] for path in links)


def _copy_in_cache(packed: Path, links: dict[str, str], digest: str) -> Path:
    """For a package that another user has installed."""
    tree = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "npushim" / digest
    if not tree.is_dir():
        tree.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
            copy = Path(shutil.copytree(packed, Path(scratch) / "sdk", symlinks=True))
            for folder, _, _ in os.walk(copy):
                os.chmod(folder, 0o755)
            _link(copy, links)
            # Another process may have been quicker.
            with contextlib.suppress(OSError):
                copy.rename(tree)
    return tree
