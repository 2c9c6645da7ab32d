"""Puts the SDK tree in the wheel. NPUSHIM_WHEEL_SDK names one that is built already."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The newest GLIBCXX_3.4.x that each manylinux_2_y promises.
LIBSTDCXX = {17: 19, 24: 22, 27: 24, 31: 28, 34: 29, 35: 30, 39: 33}


def build_tree(root: Path) -> Path:
    missing = [tool for tool in ["cargo", "make", "cc", "c++"] if shutil.which(tool) is None]
    if missing:
        raise SystemExit(f"npushim is built from source here, and {', '.join(missing)} must be on PATH for that")
    subprocess.run(["make", "sdk"], cwd=root, check=True)
    return root / "build" / "sdk"


def platform_tag(root: Path, tree: Path) -> str:
    needs = subprocess.check_output([root / "scripts" / "system-needs.sh", tree], text=True)
    glibc, libstdcxx = map(int, re.findall(r"GLIBC(?:_2|XX_3\.4)\.(\d+)", needs))
    enough = (minor for minor, newest in LIBSTDCXX.items() if newest >= libstdcxx)
    return f"manylinux_2_{max(glibc, next(enough, max(LIBSTDCXX)))}_{platform.machine()}"


class Hook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        given = os.environ.get("NPUSHIM_WHEEL_SDK")
        tree = Path(given) if given else build_tree(root)
        links, digest = {}, hashlib.sha256()
        # Only what the build has placed there.
        for line in (tree / ".npushim-files").read_text(encoding="utf-8").splitlines():
            path = line.split("\t")[0]
            if (tree / path).is_symlink():
                links[path] = os.readlink(tree / path)
            else:
                build_data["force_include"][str(tree / path)] = f"npushim/sdk/{path}"
                digest.update((tree / path).read_bytes())
        manifest = root / "build" / "links.json"
        manifest.parent.mkdir(exist_ok=True)
        manifest.write_text(json.dumps({"digest": digest.hexdigest()[:16], "links": links}), encoding="utf-8")
        build_data["force_include"][str(manifest)] = "npushim/links.json"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(root, tree)}"
