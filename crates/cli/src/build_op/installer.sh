#!/usr/bin/env bash
# Installs a package of custom operators, which `npushim build-op` has put after this script as a tar archive.
set -euo pipefail
vendor=@VENDOR@

fail() {
    echo "$0: $1" >&2
    exit 1
}

given=
for option; do
    case $option in
    --install-path=/*) given=${option#*=} ;;
    --install-path=*) fail "--install-path needs an absolute path" ;;
    --quiet | --install) ;;
    *) fail "it takes --install-path=DIR and --quiet, and not $option" ;;
    esac
done
root=${given:-${ASCEND_CUSTOM_OPP_PATH:-${ASCEND_OPP_PATH:-}}}
[[ -n $root ]] || fail "give --install-path=DIR, or source the SDK's set_env.sh"
[[ -n $given || $root != *:* ]] || fail "ASCEND_CUSTOM_OPP_PATH names several folders; give --install-path=DIR"
# After set_env.bash, the variable names a package. No program would find a new one inside it.
if [[ -z $given && $root =~ ^(.+)/vendors/[^/]+/*$ ]]; then
    root=${BASH_REMATCH[1]}
fi
[[ $root == /* ]] || root=$PWD/$root
mkdir -p "$root/vendors"
# Programs read only the config.ini of ASCEND_OPP_PATH.
needs_variable=yes
[[ -n $given || ! $root -ef ${ASCEND_OPP_PATH:-} ]] || needs_variable=
target=$root/vendors/$vendor

scratch=$(mktemp -d "$root/vendors/.install.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/new"
sed '1,/^exit 0$/d' "$0" | tar -C "$scratch/new" --no-same-owner -xf -
if [[ -n $needs_variable ]]; then
    mkdir "$scratch/new/bin"
    # shellcheck disable=SC2016
    printf 'export %s=%q${%s:+:$%s}\n' \
        ASCEND_CUSTOM_OPP_PATH "$target" ASCEND_CUSTOM_OPP_PATH ASCEND_CUSTOM_OPP_PATH \
        LD_LIBRARY_PATH "$target/op_api/lib" LD_LIBRARY_PATH LD_LIBRARY_PATH >"$scratch/new/bin/set_env.bash"
fi
# It replaces the folders that it has, and leaves the others.
mkdir -p "$target"
for part in "$scratch"/new/*; do
    [[ ! -e $target/${part##*/} ]] || mv "$target/${part##*/}" "$scratch"
    mv "$part" "$target"
done

[[ -z $needs_variable ]] || echo "To use it: source $target/bin/set_env.bash"
if [[ -z $given ]]; then
    config=$root/vendors/config.ini
    others=$(sed -n 's/\r//; s/^load_priority=//p' "$config" 2>/dev/null | tr , '\n' | grep -Fxv -e "$vendor" -e '' | paste -sd,) || true
    echo "load_priority=$vendor${others:+,$others}" >"$config"
fi
echo "SUCCESS: installed $target"
exit 0
