"""The doctor's PyTorch check. It prints what it saw, or exits with the reason."""

from __future__ import annotations

import runpy
import sys
from importlib import import_module, metadata, util
from pathlib import Path


def installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def examine() -> str:
    plugin = installed("torch_npu")
    if plugin is None:
        return f"{sys.executable} has no torch_npu, which only PyTorch programs need"
    series = ".".join(plugin.split(".")[:2])
    advice = f'Install the CPU build: micromamba install -c conda-forge "pytorch={series}.*=cpu*"'

    spec = util.find_spec("torch")
    if spec is None or spec.origin is None:
        sys.exit(f"{sys.executable} has torch_npu {plugin} and no torch.\n{advice}")
    # Importing a build that cannot work ends the process, so read its description.
    build = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    version = build["__version__"]
    for key, accelerator in [("cuda", "CUDA"), ("hip", "ROCm"), ("xpu", "XPU")]:
        # Up to 2.10, a build for CUDA works on a machine with no GPU.
        if build.get(key) and (key != "cuda" or int(series.split(".")[1]) > 10):
            sys.exit(f"torch {version} is a build for {accelerator}, which cannot load torch_npu.\n{advice}")
    if not version.startswith(f"{series}."):
        sys.exit(f"torch_npu {plugin} needs torch {series}, not {version}.\n{advice}")

    torch = import_module("torch")
    import_module("torch_npu")
    total = torch.arange(5.0).npu().sum().item()
    if total != 10:
        sys.exit(f"the NPU says that 0 + 1 + 2 + 3 + 4 is {total}")
    return f"torch {version} and torch_npu {plugin} computed a sum on {torch.npu.get_device_name()}"


if __name__ == "__main__":
    # `python -c` would look for packages in the current directory.
    sys.path = [directory for directory in sys.path if directory]
    print(examine())
