#!/usr/bin/env bash
# Makes DIR a Python environment with PyTorch, torch_npu and what tests/torch needs, unless it is one already.
set -euo pipefail

if [[ $# -ne 1 || -z $1 || $1 == -* ]]; then
    echo "usage: $0 DIR" >&2
    exit 2
fi
dir=$(realpath -m "$1")
pins=$(cd "$(dirname "$0")/../tests/torch" && pwd)
wanted=$(cat "$pins/environment.yml" "$pins/requirements.txt")
stamp=$dir/npushim-pins

[[ -f $stamp && $(<"$stamp") == "$wanted" ]] && exit
if [[ -e $dir && ! -d $dir/conda-meta ]]; then
    echo "$dir exists, and is not a conda environment." >&2
    exit 1
fi
if ! tool=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "PyTorch's CPU build comes from conda-forge. Put micromamba, mamba or conda on PATH, or name a Python" >&2
    echo "that has the packages of tests/torch/requirements.txt: make test-torch TORCH_PYTHON=PATH" >&2
    exit 1
fi

echo "Installing PyTorch into $dir" >&2
rm -f "$stamp"
"$tool" env create --yes --quiet --prefix "$dir" --file "$pins/environment.yml"
"$dir/bin/python" -m pip install --quiet --no-input --root-user-action ignore --no-deps -r "$pins/requirements.txt"
echo "$wanted" >"$stamp"
