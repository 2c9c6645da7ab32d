#!/usr/bin/env bash
# Brings a tree up to date: place.sh TREE --copy PATH=SOURCE... --link PATH=TARGET...
#
# A SOURCE that is a directory stands for the files below it. The tree keeps a list of what was placed in it. Only a file
# on that list is ever replaced or removed, and a file that is right already is not touched.
set -euo pipefail

tree=${1:?the tree needs a directory}
list=$tree/.npushim-files
# By path in the tree. A stamp changes when the file must: it is a link's target, or a source's size and date.
declare -A sources=() targets=() stamps=() old_stamps=()

read_arguments() {
    local argument mode path source file
    for argument; do
        path=${argument%%=*}
        source=${argument#*=}
        if [[ $argument == --* ]]; then
            mode=$argument
        elif [[ $mode == --link ]]; then
            targets[$path]=$source
            stamps[$path]="to $source"
        elif [[ -d $source ]]; then
            while IFS= read -r file; do
                local below=$path/$file
                sources[${below#./}]=$source/$file
            done < <(find "$source/" -name __pycache__ -prune -o -type f -printf '%P\n')
        else
            sources[$path]=$source
        fi
    done

    local described stamp index=0 paths=("${!sources[@]}")
    described=$(stat --dereference --format '%s %y' -- "${sources[@]}")
    while IFS= read -r stamp; do
        stamps[${paths[index++]}]=$stamp
    done <<<"$described"
}

exists() { [[ -e $tree/$1 || -L $tree/$1 ]]; }
is_directory() { [[ -d $tree/$1 && ! -L $tree/$1 ]]; }

read_list() {
    local path stamp
    if [[ -f $list ]]; then
        while IFS=$'\t' read -r path stamp; do
            old_stamps[$path]=$stamp
        done <"$list"
    elif [[ -f $tree/lib64/libnpushim.so ]]; then
        # An installed or unpacked tree has no list. Its files give way to their successors.
        for path in "${!stamps[@]}"; do
            old_stamps[$path]=unknown
        done
    fi
}

remove_unwanted() {
    local path
    for path in "${!old_stamps[@]}"; do
        [[ -z ${stamps[$path]-} ]] || continue
        if exists "$path" && ! is_directory "$path"; then
            rm -- "$tree/$path"
            # Its directories go too, as far as they are empty.
            [[ $path != */* ]] || (cd "$tree" && rmdir --parents -- "${path%/*}" 2>/dev/null) || true
        fi
    done
}

refuse_others_files() {
    local path in_the_way=()
    for path in "${!stamps[@]}"; do
        if is_directory "$path" || { [[ -z ${old_stamps[$path]-} ]] && exists "$path"; }; then
            in_the_way+=("$path")
        fi
    done
    if ((${#in_the_way[@]})); then
        echo "$tree has files that npushim did not make where its own belong. Move them, or choose another SDK:" >&2
        printf '  %s\n' "${in_the_way[@]}" | sort >&2
        exit 1
    fi
}

place() {
    local path=$1 file=$tree/$1
    [[ -d ${file%/*} ]] || mkdir -p -- "${file%/*}"
    # It is listed before it is made, so that the next run knows it if this one is cut short.
    printf '%s\tunknown\n' "$path" >>"$list"
    if [[ -n ${targets[$path]-} ]]; then
        ln -sfT -- "${targets[$path]}" "$file"
    elif ! exists "$path" || ! cmp -s -- "${sources[$path]}" "$file"; then
        # A running program may have the old file mapped, so that is not written to.
        cp -T --remove-destination --preserve=mode -- "${sources[$path]}" "$file"
    else
        chmod --reference="${sources[$path]}" -- "$file"
    fi
}

is_current() {
    local file=$tree/$1
    [[ ${stamps[$1]} == "${old_stamps[$1]-}" ]] || return 1
    # A file that is newer than the list has been edited.
    if [[ -n ${targets[$1]-} ]]; then [[ -L $file ]]; else [[ -f $file && ! $file -nt $list ]]; fi
}

write_list() {
    local path
    for path in "${!stamps[@]}"; do
        printf '%s\t%s\n' "$path" "${stamps[$path]}"
    done | sort >"$list.new"
    mv -- "$list.new" "$list"
}

read_arguments "${@:2}"
read_list
remove_unwanted
refuse_others_files

changed=()
for path in "${!stamps[@]}"; do
    is_current "$path" || changed+=("$path")
done
for path in "${changed[@]}"; do
    place "$path"
done
if ((${#changed[@]} || ${#stamps[@]} != ${#old_stamps[@]})); then
    write_list
fi
