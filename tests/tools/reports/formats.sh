#!/usr/bin/env bash
# shellcheck disable=SC2016  # the quoted scripts are for the shell that npushim starts
# shellcheck source=tests/tools/reports/common.sh
source "$(dirname "$0")/common.sh"

test_a_record_names_the_command_the_rank_and_the_test() {
    RANK=3 exits 66 "$NPUSHIM" run --test mine --report report -- "$CLIENT" overrun
    has report "\"command\":[\"$CLIENT\",\"overrun\"],\"rank\":3,\"test\":\"mine\""
    has err "$(line overrun), in mine, rank 3"
    NPUSHIM_REPORT=gtest exits 66 alone overrun --gtest_filter=Suite.Case
    has gtest '"test":"Suite.Case"'
    PYTEST_CURRENT_TEST="a.py::test_b (call)" exits 66 alone overrun
    has err "in the test a.py::test_b"
}

test_the_extension_chooses_the_format() {
    export GITHUB_WORKSPACE=$HERE
    for _ in 1 2; do
        exits 66 "$NPUSHIM" run --report a.sarif --report a.XML --report a.html --report a.log -- "$CLIENT" overrun
    done
    has a.sarif '"ruleId":"out-of-bounds"'
    has a.sarif "{\"uri\":\"scenes.c\",\"uriBaseId\":\"SRCROOT\"},\"region\":{\"startLine\":$(number overrun)}"
    has a.XML '<failure type="out-of-bounds"'
    has a.html 'aclrtMemset(block, 8 * KIB'
    has a.html 'peak 4 KiB'
    [[ $(wc -l <a.log) == 1 ]] || fail "a.log was not started afresh"
}

test_a_document_replaces_only_its_own_kind() {
    exits 0 "$NPUSHIM" run --report ours.xml true
    echo '<testsuites name="AllTests"/>' >gtest.xml
    echo '{"runs":[{"tool":{"driver":{"name":"other"}}}]}' >other.sarif
    cp ours.xml wrong.html
    mkdir kept folder.html
    cp gtest.xml other.sarif wrong.html kept
    for file in gtest.xml other.sarif wrong.html folder.html absent/a.sarif; do
        exits 2 "$NPUSHIM" run --report $file touch started
        has err "cannot write the report"
    done
    exits 1 test -e started
    exits 2 "$NPUSHIM" run --report late.xml cp gtest.xml late.xml
    exits 0 cmp late.xml gtest.xml
    for file in kept/*; do exits 0 cmp "$file" "${file#kept/}"; done
}

test_the_variable_never_loses_findings() {
    NPUSHIM_REPORT=a.sarif exits 2 alone overrun
    has err "npushim run --report"
    exits 1 test -e a.sarif
    NPUSHIM_REPORT=absent/a.jsonl exits 2 alone
    has err "cannot add to"
    NPUSHIM_REPORT=a.sarif exits 66 "$NPUSHIM" run "$CLIENT" overrun
    NPUSHIM_REPORT=a.sarif exits 2 "$NPUSHIM" run true
    has a.sarif '"ruleId":"out-of-bounds"'
}

test_a_killed_run_leaves_no_passing_report() {
    exits 0 "$NPUSHIM" run --report a.xml true
    has a.xml 'failures="0"'
    exits 137 "$NPUSHIM" run --report a.xml sh -c 'kill -KILL $PPID'
    has a.xml 'did not finish'
}

test_json_lines_are_converted_those_of_the_first_release_too() {
    NPUSHIM_REPORT=new exits 66 alone overrun
    echo '{"kind":"race","severity":"error","message":"m","call":"f","pid":1,"operations":[{"what":"read","call":"f","thread":1,"stream":2,"stack":[{"file":"a.c","line":7,"module":"a","offset":1}]}]}' >old
    exits 0 "$NPUSHIM" report old new -o a.sarif -o a.html
    has err "found 2 errors (1 out-of-bounds, 1 race)"
    has a.sarif '"startLine":7'
    echo 'import torch' >>old
    exits 2 "$NPUSHIM" report old -o a.sarif
    has err "old:2: this is not a finding"
}

test_an_inner_run_is_shown_and_keeps_its_own_status() {
    exits 0 "$NPUSHIM" run --report a.xml --report a.html sh -c 'npushim run --test inner "$CLIENT" overrun 2>/dev/null; true'
    has err "$(line overrun), in inner"
    has a.xml '<testcase classname="npushim" name="inner"'
    has a.html 'inner: device 0'
}

test_github_gets_each_finding_once() {
    export GITHUB_ACTIONS=true GITHUB_WORKSPACE=$HERE
    for start in "$CLIENT" "$NPUSHIM run $CLIENT" "$NPUSHIM run $NPUSHIM run -n 2 $CLIENT"; do
        # shellcheck disable=SC2086
        LD_LIBRARY_PATH=$SDK/lib64 NPUSHIM_CHECK=all exits 66 $start overrun leak
        [[ $(grep -c '^::' err) == 2 ]] || fail "there are not 2 annotations"
        has err "::error file=scenes.c,line=$(number overrun),title="
        has err "::warning file=scenes.c,line=$(number allocate),title="
    done
}

test_a_collective_shows_the_stack_of_each_rank() {
    exits 66 "$NPUSHIM" run -n 3 --report a.xml -- "$CLIENT" mismatch
    grep -A 1 -E '^npushim: +queued on' err >stacks
    for text in "on ranks 0, 2 by HcclAllReduce" "$(line reduce)" "on rank 1 by HcclBroadcast" "$(line broadcast)"; do
        has stacks "$text"
        has a.xml "$text"
    done
}

test_a_stack_starts_at_the_users_frame() {
    exits 0 "$NPUSHIM" run --check all --machine m50 -- "$FACADES"
    grep '#0 ' err >first
    has first "$(line buffer facades.cpp)"
    has first "$(line stream facades.cpp)"
    lacks err libtcim_runtime_lite
    has err "found 2 warnings (2 leak)"
    exits 0 "$NPUSHIM" run --machine a3,m50 -- "$FACADES"
    cat out err | grep -F 'held by' >held
    has held "$(line buffer facades.cpp)"
    exits 66 "$NPUSHIM" run -- "$FACADES" twice
    has err "$(line typed facades.cpp)"
    lacks err acl_rt_api.h
}

test_the_timeline_has_the_machine_lines_shapes_and_ranges() {
    exits 0 "$NPUSHIM" run --machine a3,m50 --trace trace -- "$CLIENT" ranges
    grep process_labels trace >labels
    has labels "16 x Atlas A3"
    has labels "M50"
    grep '"name":"aclnnAbs"' trace | grep '"cat":"task"' >task
    has task "$(line operator)"
    has task '[2, 3]'
    [[ $(grep -E '"cat":"range"|"name":"aclnnAbs".*"ph":"B"' trace | grep -o '"ph":"."' | xargs) == "ph:B ph:B ph:E" ]] ||
        fail "the range is not around the call"
    exits 2 "$NPUSHIM" run --machine a3,a2 true
    has err "two products of one vendor"
}

test_the_vendor_backend_says_once_what_a_check_cannot_see() {
    exits 0 "$NPUSHIM" run --backend vendor --check api "$NPUSHIM" run true
    [[ $(grep -c 'sees no memory' err) == 1 ]] || fail "it is not said once"
    exits 0 "$NPUSHIM" run --backend vendor "$NPUSHIM" run true
    is err ""
}

test_only_a_dump_that_the_user_would_miss_gets_a_notice() {
    echo '{"dump": {"dump_scene": "lite_exception"}}' >acl.json
    exits 0 alone config
    is err ""
    echo '{"dump": {"dump_scene": "aic_err_brief_dump"}}' >acl.json
    exits 0 alone config
    has err "writes no files"
}

run_tests
