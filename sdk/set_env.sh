# shellcheck shell=bash
# Source this from bash or zsh to build and run against this tree. Sourcing it again changes nothing.

if [ -n "${ZSH_VERSION:-}" ]; then
    eval '_npushim_file=${(%):-%x}'
else
    _npushim_file=${BASH_SOURCE[0]}
fi
_npushim_root=$(dirname -- "$(readlink -f -- "$_npushim_file")")

# Sourced through the links of `npushim link`, it names the tree by those, so that the driver lies beside it.
_npushim_linked=
_npushim_file=$(dirname -- "$_npushim_file")
for _npushim_place in "$_npushim_file" "$_npushim_file/latest" "$(dirname -- "$_npushim_file")"; do
    if [ -f "$_npushim_place/../../.npushim-links" ] && [ "$_npushim_place/lib64" -ef "$_npushim_root/lib64" ]; then
        _npushim_linked=$(readlink -f -- "$_npushim_place")
    fi
done
_npushim_root=${_npushim_linked:-$_npushim_root}
unset _npushim_file _npushim_place

# The loader splits LD_LIBRARY_PATH at two signs, and expands three words in it.
# shellcheck disable=SC2016
case $_npushim_root/ in
*:* | *';'* | *'$ORIGIN'[!A-Za-z0-9_]* | *'$LIB'[!A-Za-z0-9_]* | *'$PLATFORM'[!A-Za-z0-9_]* | *'${ORIGIN}'* | *'${LIB}'* | *'${PLATFORM}'*)
    printf 'npushim: the loader cannot search %q, since its path has ":", ";", $ORIGIN, $LIB or $PLATFORM; move the SDK tree\n' \
        "$_npushim_root" >&2
    unset _npushim_root _npushim_linked
    return 1
    ;;
esac

# Puts directory $2 first in the list that variable $1 holds.
_npushim_prepend() {
    local list
    eval "list=:\${$1:-}:"
    list=${list//":$2:"/:}
    list=${list#:}
    list=${list%:}
    export "$1=$2${list:+:$list}"
}

export ASCEND_HOME_PATH="$_npushim_root"
export ASCEND_HOME="$_npushim_root"
export ASCEND_INSTALL_PATH="$_npushim_root"
export ASCEND_CANN_PACKAGE_PATH="$_npushim_root"
export ASCENDC_CMAKE_DIR="$_npushim_root/compiler/tikcpp/ascendc_kernel_cmake"
export DDK_PATH="$_npushim_root"
export NPU_HOST_LIB="$_npushim_root/lib64"
export ASCEND_TOOLKIT_HOME="$_npushim_root"
export ASCEND_AICPU_PATH="$_npushim_root"
export ASCEND_OPP_PATH="$_npushim_root/opp"
export TCIM_RUNTIME_PATH="$_npushim_root"
export HOUMO_PATH="$_npushim_root"
export HOUMO_SDK_PATH="$_npushim_root"
export HOUMO_TARGET="${HOUMO_TARGET:-xh2}"
# ONNX Runtime reads this before any call of ours could turn its telemetry off.
export ORT_DISABLE_TELEMETRY=1
if [ -n "$_npushim_linked" ]; then
    export ASCEND_CUSTOM_PATH="${_npushim_linked%/*/*}"
fi

# Builds choose their chip by this. The user's own value stays, and the second variable tells it from ours.
if [ "${SOC_VERSION:-${_NPUSHIM_SOC_VERSION:-}}" = "${_NPUSHIM_SOC_VERSION:-}" ] &&
    _NPUSHIM_SOC_VERSION=$("$_npushim_root/bin/npushim" soc 2>/dev/null) && [ -n "$_NPUSHIM_SOC_VERSION" ]; then
    export _NPUSHIM_SOC_VERSION SOC_VERSION="$_NPUSHIM_SOC_VERSION"
fi

_npushim_prepend PATH "$_npushim_root/bin"
_npushim_prepend LD_LIBRARY_PATH "$_npushim_root/hal/lib"
_npushim_prepend LD_LIBRARY_PATH "$_npushim_root/lib64"
_npushim_prepend PYTHONPATH "$_npushim_root/python/site-packages"
_npushim_prepend CMAKE_PREFIX_PATH "$_npushim_root"
_npushim_prepend PKG_CONFIG_PATH "$_npushim_root/lib64/pkgconfig"

unset -f _npushim_prepend
unset _npushim_root _npushim_linked
