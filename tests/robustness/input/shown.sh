#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"

# Quotes, a 7-bit and an 8-bit escape sequence, a bell, a right-to-left override, and a byte that is not UTF-8.
NAME=$'a"\\\e[2J\xc2\x9b1m\a\x7f\xe2\x80\xae\xffz'

# Each file is UTF-8, and has no control character but line ends and tabs.
plain() {
    local file
    for file; do
        iconv -f UTF-8 -t UTF-8 "$file" >/dev/null || fail "$file is not UTF-8"
        ! LC_ALL=C grep -qaE $'[\x01-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$file" || fail "$file has a control character"
    done
}

test_names_stay_text_on_stderr_and_in_reports_and_traces() {
    cp "$CLIENT" "program $NAME"
    exits 0 "$NPUSHIM" run --check all --report report --trace trace -- "./program $NAME" "$NAME"
    plain out err report trace
    has err '\u{1b}[2J\u{9b}1m'
    has report 'program a\"\\\u001b[2J\u009b1m'
    has trace '"name":"program a\"\\\u001b[2J"'
}

test_a_program_keeps_its_name_when_the_kernel_cuts_a_character() {
    cp "$CLIENT" a模型模型模型
    exits 0 "$NPUSHIM" run --trace trace -- ./a模型模型模型 absent
    has trace '"name":"a模型模型'
    plain trace
}

test_a_bad_file_is_shown_as_text() {
    printf '%s\n' "$NAME" >"$NAME"
    for option in machine suppressions fault; do
        exits 2 "$NPUSHIM" run "--$option" "$NAME" -- true
        has err '\u{1b}[2J'
        plain err
    done
    NPUSHIM_MACHINE=$NAME exits 1 "$SDK/bin/npu-smi" info
    plain err
}

test_utf16_needs_its_byte_order_mark() {
    printf '[ascend]\nsoc = "Ascend910B4"\n' >machine
    echo 'race:mine' >suppressions
    echo 'delay:aclInit,for=1ms' >fault
    for option in machine suppressions fault; do
        iconv -f UTF-8 -t UTF-16 "$option" >marked
        exits 0 "$NPUSHIM" run "--$option" marked -- true
        iconv -f UTF-8 -t UTF-16LE "$option" >unmarked
        exits 2 "$NPUSHIM" run "--$option" unmarked -- true
        has err 'UTF-16 with no byte order mark; save it as UTF-8'
    done
}

test_a_bad_value_is_shown_as_text() {
    for option in machine suppressions fault report trace; do
        exits 2 "$NPUSHIM" run "--$option" "absent/$NAME" -- true
        plain err
    done
    NPUSHIM_CHECK=$NAME exits 2 "$NPUSHIM" run -- true
    plain err
    exits 127 "$NPUSHIM" run -- "$NAME"
    plain err
    exits 2 "$NPUSHIM" manifest "$NAME" "$NAME"
    plain err
}

run_tests
