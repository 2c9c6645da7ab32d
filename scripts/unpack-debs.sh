#!/usr/bin/env bash
# Unpacks Debian packages into ROOT, without root and without writing outside ROOT.
# apt resolves against the system's installed packages, so it fetches only these and what they lack here.
set -euo pipefail

if [[ $# -lt 2 || -z $1 || $1 == -* ]]; then
    echo "usage: $0 ROOT PACKAGE..." >&2
    exit 2
fi
mkdir -p "$1"
root=$(cd "$1" && pwd -P)
shift
scratch=$(mktemp -d "$root/download.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch/lists/partial" "$scratch/cache/archives/partial"
# Read after the system's own settings, whose hooks would write to system directories.
printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} >"$scratch/apt.conf"
apt=(apt-get -q -c "$scratch/apt.conf" -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache"
    -o "Dir::Log=$scratch" -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
# One unreachable source fails the update, yet another may have the packages.
"${apt[@]}" update || true
"${apt[@]}" install -y --download-only --reinstall --no-install-recommends "$@"
for package in "$scratch"/cache/archives/*.deb; do
    dpkg -x "$package" "$root"
done
