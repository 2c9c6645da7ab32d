#!/usr/bin/env bash
# shellcheck disable=SC2016  # the quoted scripts are for the shell that npushim starts
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# No vendor call gives a warning on every machine, so this adds one as the library does.
WARN='echo "{\"kind\":\"leak\",\"severity\":\"warning\",\"pid\":$$}" >>"$NPUSHIM_RUN_FINDINGS"'

test_a_program_with_no_library_path_runs_quietly() {
    link_client client
    exits 0 "$NPUSHIM" run ./client
    is out "8 Ascend910B3"
    is err ""
}

test_a_flag_wins_over_its_variable() {
    NPUSHIM_MACHINE=a3 exits 0 "$NPUSHIM" run "$CLIENT"
    is out "16 Ascend910_9391"
    NPUSHIM_MACHINE=nonsense NPUSHIM_CHECK=nonsense exits 0 "$NPUSHIM" run --machine 310b --check all "$CLIENT"
    is out "1 Ascend310B1"
}

test_relative_paths_survive_a_change_of_directory() {
    printf '[ascend]\nsoc = "Ascend910B4"\ndevices = 3\n' >"my machine.toml"
    NPUSHIM_REPORT=report exits 66 "$NPUSHIM" run --machine "my machine.toml" -- env -C / "$CLIENT" overrun
    is out "3 Ascend910B4"
    has report '"kind":"out-of-bounds"'
    exits 0 "$NPUSHIM" run --kernels a.so --kernels /b.so --backend vendor --vendor-path v:/w printenv NPUSHIM_KERNELS NPUSHIM_VENDOR_PATH
    is out "$PWD/a.so:/b.so"$'\n'"$PWD/v:/w"
}

test_arguments_and_streams_are_the_programs_own() {
    exits 0 "$NPUSHIM" run printf '%s|' --strict -- '' $'a b\xff'
    is out $'--strict|--||a b\xff|'
    exits 0 "$NPUSHIM" run cat <<<"input"
    is out input
}

test_bad_settings_stop_the_run_before_it_starts() {
    printf '[ascend]\nproduct = "a2"\ndevices = 0\n' >bad.toml
    echo kept >report
    exits 2 "$NPUSHIM" run --machine bad.toml --report report touch started
    is err 'npushim: bad.toml:3: ascend.devices: "0" is not a count from 1 to 64'
    is report kept
    NPUSHIM_BACKEND=real exits 2 "$NPUSHIM" run touch started
    has err 'NPUSHIM_BACKEND: "real" is not one of: sim, vendor'
    exits 2 "$NPUSHIM" run --schedule random touch started
    has err "random:SEED"
    exits 2 "$NPUSHIM" run --report no/such/directory touch started
    has err "cannot write the report"
    exits 1 test -e started
}

test_the_report_never_replaces_an_input() {
    cp "$CLIENT" client
    printf '[ascend]\nproduct = "a2"\n' >machine.toml
    exits 2 "$NPUSHIM" run --report ./client overrun
    exits 0 cmp client "$CLIENT"
    exits 2 "$NPUSHIM" run --machine machine.toml --report ./machine.toml true
    has machine.toml a2
    ln machine.toml hard_link
    exits 2 "$NPUSHIM" run --machine machine.toml --trace hard_link true
    has machine.toml a2
    echo 'race:mine' >suppressions
    echo 'fail:aclInit' >faults
    exits 2 "$NPUSHIM" run --suppressions suppressions --report suppressions true
    exits 2 "$NPUSHIM" run --fault faults --trace faults true
    is suppressions race:mine
    is faults fail:aclInit
}

test_an_output_replaces_only_its_own_kind() {
    exits 66 "$NPUSHIM" run --report report --trace trace "$CLIENT" overrun
    echo 'import torch' >train.py
    echo '{"kind": "cat", "label": 3}' >data.jsonl
    mkdir kept
    cp report trace train.py data.jsonl kept
    for outputs in --{report,trace}={train.py,data.jsonl} --report=trace --trace=report \
        "--trace=trace --report=train.py" "--report=report --trace=train.py" "--trace=trace --report=no/report"; do
        # shellcheck disable=SC2086
        exits 2 "$NPUSHIM" run $outputs true
    done
    printf '#!/bin/sh\r\n' >from_windows
    chmod +x from_windows
    exits 127 "$NPUSHIM" run --report report --trace trace ./from_windows
    has err 'no interpreter "/bin/sh\r"'
    exits 127 "$NPUSHIM" run --report report --trace trace absent
    exits 126 "$NPUSHIM" run --report new --trace trace ./train.py
    exits 1 test -e new
    for file in kept/*; do
        exits 0 cmp "$file" "${file#kept/}"
    done
}

test_the_reports_variable_adds_to_it() {
    export NPUSHIM_REPORT=report
    exits 66 "$NPUSHIM" run "$CLIENT" overrun
    exits 66 "$NPUSHIM" run "$CLIENT" overrun
    exits 0 "$NPUSHIM" run true
    exits 0 grep -c out-of-bounds report
    is out 2
}

test_a_report_on_standard_output_keeps_the_log() {
    echo earlier >log
    "$NPUSHIM" run --report /dev/stdout "$CLIENT" overrun >>log 2>err || true
    has log earlier
    has log '"kind":"out-of-bounds"'
}

test_a_rank_with_a_finding_stops_no_other() {
    exits 66 "$NPUSHIM" run -n 2 sh -c '[ "$RANK" = 0 ] && exec "$CLIENT" overrun; sleep 3; echo finished'
    has out "[rank 1] finished"
    exits 5 "$NPUSHIM" run -n 2 sh -c '[ "$RANK" = 0 ] && exit 66; sleep 0.2; exit 5'
}

test_a_test_runner_shows_the_finding() {
    echo "add_test(overrun \"$CLIENT\" overrun)" >CTestTestfile.cmake
    exits 8 "$NPUSHIM" run ctest --output-on-failure
    has out "out-of-bounds in aclrtMemcpy"
    exits 66 "$NPUSHIM" run sh -c '"$CLIENT" overrun 2>/dev/null; true'
    has err "out-of-bounds in aclrtMemcpy"
}

test_what_has_no_effect_is_named_once() {
    local notice='npushim: "NPUSHIM_CHECKS" is not a variable of npushim, and is ignored; did you mean NPUSHIM_CHECK?'
    NPUSHIM_CHECKS=all exits 0 "$NPUSHIM" run "$NPUSHIM" run "$CLIENT"
    is err "$notice"
    exits 0 "$NPUSHIM" run env NPUSHIM_CHECKS=all "$CLIENT"
    is err "$notice"
    NPUSHIM_CHECKS=all LD_LIBRARY_PATH=$SDK/lib64 exits 0 "$CLIENT"
    is err "$notice"
    exits 0 "$NPUSHIM" run --kernels absent.so --models absent --check off --strict "$CLIENT"
    has err "there is no file $PWD/absent.so"
    has err "there is no directory $PWD/absent"
    has err "--strict (NPUSHIM_STRICT) has no effect under --check off"
    [[ $(wc -l <err) == 3 ]] || fail "a notice is repeated"
}

test_a_vendor_path_is_refused_on_the_simulator() {
    exits 2 "$NPUSHIM" run --vendor-path /cann true
    has err "needs --backend vendor"
    exits 2 "$NPUSHIM" run --backend sim --vendor-path /cann true
    export NPUSHIM_VENDOR_PATH=/cann LD_LIBRARY_PATH=$SDK/lib64
    exits 1 "$CLIENT"
    has err "needs --backend vendor"
    NPUSHIM_BACKEND=sim exits 0 "$CLIENT"
    has err "has no effect on the simulator"
}

test_a_users_text_starts_no_line() {
    local text=$'a\n::error::b' words
    for words in "run --check" "run -n" "run --machine" "run --fault" "run --suppressions" "run --kernels" run \
        "sweep --function" "sweep --code" "sweep -j" "doctor --machine" "doctor --backend vendor --vendor-path" \
        coverage explain demo manifest completions ""; do
        # shellcheck disable=SC2086
        {
            "$NPUSHIM" $words "$text" || true
            "$NPUSHIM" $words "$text" true || true
            "$NPUSHIM" $words "--$text" || true
        } >out 2>err
        ! grep -qE '^\s*::error' out err || fail "a line starts with the argument of: $words"
    done
    for tool in npu-smi hm_smi; do
        exits 1 "$SDK/bin/$tool" "$text"
        ! grep -qE '^\s*::error' out err || fail "a line starts with the argument of $tool"
    done
}

test_the_report_may_be_a_pipe() {
    printf '[ascend]\nproduct = "a2"\n' >machine.toml
    mkfifo pipe
    cat pipe >report &
    exits 66 timeout 60 "$NPUSHIM" run --machine machine.toml --report pipe "$CLIENT" overrun
    wait $!
    has report out-of-bounds
}

test_the_status_is_the_programs() {
    exits 7 "$NPUSHIM" run sh -c 'exit 7'
    exits 7 env --ignore-signal=CHLD "$NPUSHIM" run sh -c 'exit 7'
    exits 137 "$NPUSHIM" run sh -c 'kill -KILL $$'
    has err "ended by SIGKILL"
    touch plain
    exits 126 "$NPUSHIM" run ./plain
    exits 127 "$NPUSHIM" run ./absent
    exits 127 "$NPUSHIM" run plain
    has err "put ./ before its name"
}

test_findings_of_all_processes_are_summed_up() {
    exits 66 "$NPUSHIM" run --report report "$CLIENT" overrun
    exits 66 "$NPUSHIM" run --report report sh -c '"$CLIENT" overrun & "$CLIENT" overrun; wait'
    has err "npushim: found 2 errors (2 out-of-bounds) in 2 processes"
    exits 0 grep -c "" report
    is out 2
    exits 3 "$NPUSHIM" run sh -c '"$CLIENT" overrun; exit 3'
    exits 0 "$NPUSHIM" run --check off "$CLIENT" overrun
}

test_warnings_fail_only_a_strict_run() {
    exits 0 "$NPUSHIM" run sh -c "$WARN"
    has err "npushim: found 1 warning (1 leak)"
    exits 66 "$NPUSHIM" run --strict sh -c "$WARN"
    NPUSHIM_STRICT=yes exits 66 "$NPUSHIM" run sh -c "$WARN"
    exits 0 "$NPUSHIM" run --strict "$CLIENT"
}

test_an_inner_run_keeps_the_outer_report() {
    exits 66 "$NPUSHIM" run --report report sh -c '"$CLIENT" overrun; npushim run true'
    has report out-of-bounds
}

test_the_processes_of_a_run_share_their_devices() {
    printf '[ascend]\nproduct = "a2"\nmemory = "1GiB"\n' >small.toml
    exits 0 "$NPUSHIM" run --machine small.toml "$CLIENT" hold '"$CLIENT" hold true'
    has out "allocation: 207001"
    exits 0 "$NPUSHIM" run --machine small.toml "$CLIENT" hold 'npushim run "$CLIENT" hold true'
    lacks out "allocation: 207001"
}

test_each_run_is_a_job_of_its_own() {
    exits 0 "$NPUSHIM" run sh -c 'test -w "$NPUSHIM_RUN_LEDGER" && test ! -s "$NPUSHIM_RUN_LEDGER" && printenv NPUSHIM_JOB'
    local first
    first=$(cat out)
    exits 0 "$NPUSHIM" run printenv NPUSHIM_JOB
    lacks out "$first"
    NPUSHIM_JOB=mine exits 0 "$NPUSHIM" run printenv NPUSHIM_JOB
    is out mine
    NPUSHIM_JOB=mine exits 0 "$NPUSHIM" run "$NPUSHIM" run printenv NPUSHIM_JOB
    lacks out mine
}

test_the_variables_are_those_of_set_env() {
    local show='env | grep -v -e ^NPUSHIM_ -e ^_= -e ^SHLVL= | sort'
    export LD_LIBRARY_PATH=/mine ASCEND_HOME_PATH=/theirs
    exits 0 "$NPUSHIM" run bash -c "$show"
    is out "$(bash -c "source \"\$SDK/set_env.sh\"; $show")"
}

test_the_houmo_target_follows_the_machine() {
    HOUMO_TARGET=xh2 exits 0 "$NPUSHIM" run --machine m30 printenv HOUMO_TARGET
    is out xh1
}

test_the_vendor_backend_keeps_the_users_sdk() {
    ASCEND_HOME_PATH=/theirs LD_LIBRARY_PATH=/theirs/lib64 \
        exits 0 "$NPUSHIM" run --backend vendor printenv ASCEND_HOME_PATH LD_LIBRARY_PATH PATH
    is out "/theirs"$'\n'"$SDK/lib64:$SDK/hal/lib:/theirs/lib64"$'\n'"$PATH:$SDK/bin"
    exits 1 "$NPUSHIM" run --backend vendor printenv ASCEND_OPP_PATH
}

test_the_tree_is_found_through_a_link_and_after_a_move() {
    cp -a "$SDK" "moved sdk"
    ln -s "moved sdk/bin/npushim" link
    exits 0 ./link run printenv ASCEND_HOME_PATH
    is out "$PWD/moved sdk"
    cp "$NPUSHIM" copy
    exits 2 ./copy run true
    has err "libnpushim.so\" is missing"
}

test_signals_reach_the_program() {
    for signal in TERM HUP USR1; do
        rm -f ready
        "$NPUSHIM" run sh -c "trap 'exit 9' $signal; touch ready; while :; do sleep 0.05; done" &
        eventually test -e ready
        kill -s "$signal" $!
        exits 9 wait $!
    done
}

has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

test_the_program_does_not_outlive_a_killed_run() {
    "$NPUSHIM" run sh -c 'echo $$ >pid; exec sleep 100' &
    eventually test -s pid
    kill -KILL $!
    exits 137 wait $!
    eventually has_ended "$(cat pid)"
}

test_an_rpath_to_another_sdk_is_pointed_out() {
    cp -a "$SDK/lib64" other
    link_client bypasses -Wl,--disable-new-dtags,-rpath,'$ORIGIN/other'
    link_client runpath -Wl,--enable-new-dtags,-rpath,'$ORIGIN/other'
    link_client ours -Wl,--disable-new-dtags,-rpath,"$SDK/lib:$PWD/other"
    exits 0 "$NPUSHIM" run ./bypasses
    has err "DT_RPATH of \"./bypasses\" leads to \"$PWD/other/libascendcl.so\""
    PATH=$PWD:$PATH exits 0 "$NPUSHIM" run bypasses
    has err "DT_RPATH of \"bypasses\""
    for program in ./runpath ./ours; do
        exits 0 "$NPUSHIM" run $program
        is err ""
    done
    LD_LIBRARY_PATH=$SDK/lib64 LD_PRELOAD=$SDK/lib64/libascendcl.so exits 0 "$NPUSHIM" run ./bypasses
    is err ""
}

run_tests
