#!/usr/bin/env bash
# expect.sh STATUSES PATTERN COMMAND...: the command exits with one of STATUSES (as in 1,66), and a line of its
# output matches PATTERN.
# CTest's PASS_REGULAR_EXPRESSION cannot say this, since it ignores the status.
output=$("${@:3}" 2>&1)
status=$?
printf '%s\n' "$output"
if [[ ,$1, != *,$status,* ]]; then
    echo "the status is $status, not $1" >&2
    exit 1
fi
if ! grep -qE -- "$2" <<<"$output"; then
    echo "no line matches: $2" >&2
    exit 1
fi
