#!/usr/bin/env bash
# Prints the newest versions of glibc and libstdc++ that the binaries below DIR ask for.
set -euo pipefail

versions=$(find "$1/" -type f \( -name '*.so' -o -perm -u+x \) -exec readelf --version-info {} + 2>/dev/null || true)
newest() { grep -o "$1_[0-9.]*[0-9]" <<<"$versions" | sort -V | tail -1; }
echo "$(newest GLIBC) and $(newest GLIBCXX)"
