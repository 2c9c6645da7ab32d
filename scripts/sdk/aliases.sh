#!/usr/bin/env bash
# Writes headers that only include others: aliases.sh DIRECTORY PATH=INCLUDED... A PATH may come several times.
set -euo pipefail

rm -rf -- "$1"
for alias in "${@:2}"; do
    path=${alias%%=*}
    file=$1/$path
    [[ -d ${file%/*} ]] || mkdir -p -- "${file%/*}"
    slashes=${path//[^\/]/}
    echo "#include \"${slashes//\//../}${alias#*=}\"" >>"$file"
done
