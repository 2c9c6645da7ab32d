"""SARIF against the schema of OASIS, and JUnit against an XML parser."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema

Run = Callable[..., Path]


def valid_results(report: Path) -> Any:
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text())
    assert "Version 2.1.0" in schema["title"]
    log = json.loads(report.read_text())
    jsonschema.validate(log, schema)
    assert not jsonschema.Draft7Validator(schema).is_valid({**log, "runs": [{}]})
    return log["runs"][0]["results"]


def test_sarif_has_the_kind_and_the_users_line(run: Run, text: str) -> None:
    report = run("a.sarif", "--check=all", f"--test={text}", "./scenes", "overrun", "leak")
    results = valid_results(report)
    assert [(it["ruleId"], it["level"]) for it in results] == [("out-of-bounds", "error"), ("leak", "warning")]
    place = results[0]["locations"][0]["physicalLocation"]
    source = report.parent / unquote(place["artifactLocation"]["uri"])
    assert source.read_text().splitlines()[place["region"]["startLine"] - 1].endswith("/* overrun */")
    assert results[0]["properties"]["test"] == text
    assert "\\[a\\](b) {{0}}" in results[0]["message"]["text"]


def test_sarif_of_a_clean_run_a_collective_and_a_sweep(run: Run) -> None:
    assert valid_results(run("a.sarif", "./scenes", status=0)) == []
    [mismatch] = valid_results(run("a.sarif", "-n3", "./scenes", "mismatch"))
    assert len(mismatch["stacks"]) == 2
    swept = valid_results(
        run(
            "a.sarif",
            "--function=aclrtFree",
            "--",
            "sh",
            "-c",
            "./scenes usage || kill -SEGV $$",
            command="sweep",
            status=1,
        )
    )
    assert {it["ruleId"] for it in swept} == {"crash"}
    assert swept[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith("scenes.c")


def test_junit_keeps_a_users_text(run: Run, text: str) -> None:
    [case] = ElementTree.parse(run("a.xml", f"--test={text}\x01\uffff", "./scenes", "overrun")).iter("testcase")
    assert case.get("name") == text + "\\u{1}\ufffd"
    assert case.get("file") == f"{text}/scenes.c"
    assert f"{text}/scenes.c:{case.get('line')}" in case.findtext("failure", "")
