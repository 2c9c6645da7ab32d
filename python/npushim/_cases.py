"""The hooks that make each test a case of npushim's, and fail it by its own findings."""

from __future__ import annotations

import ctypes
import gc
import os
import traceback
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

import pytest

from ._run import Run
from .testing import Finding, Simulator


def _marked(item: pytest.Item, name: str) -> list[str]:
    """The arguments of all such markers, the closest first."""
    markers = list(item.iter_markers(name))
    if any(it.kwargs or not it.args or not all(isinstance(arg, str) for arg in it.args) for it in markers):
        pytest.fail(f"the marker {name} takes one or more strings", pytrace=False)
    return [arg for marker in markers for arg in marker.args]


def _promotions() -> int:
    """How often the collector has moved objects to its oldest generation."""
    return sum(stats["collections"] for stats in gc.get_stats()[1:])


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@dataclass
class Case:
    item: pytest.Item
    expected: list[str] = field(default_factory=list)
    found: list[Finding] = field(default_factory=list)
    # Those that neither the test nor an earlier phase has judged.
    open: list[Finding] = field(default_factory=list)
    # The user's own for this test alone. What they hold is no leak until they are torn down.
    fixtures: list[str] = field(default_factory=list)
    promotions: int = field(default_factory=_promotions)
    faults: str = ""
    complaints: list[str] = field(default_factory=list)
    is_running: bool = False
    has_run: bool = False
    has_failed: bool = False


class Cases:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._case: Case | None = None
        self._excused: set[str] = set()
        # The kinds that were found outside any test.
        self._stray: set[str] = set()
        self._summary = ""

    def simulator(self) -> Simulator:
        return Simulator(self._run, self._take)

    def _collect(self) -> None:
        for record in self._run.new_findings():
            if self._case and record.get("test") == self._case.item.nodeid:
                self._case.found.append(Finding.of(record))
                self._case.open.append(self._case.found[-1])
            elif "test" not in record:
                self._stray.add(record["kind"])

    def _take(self, kind: str | None) -> list[Finding]:
        """Leaves these findings to the test."""
        self._collect()
        case = self._case
        if case is None:
            return []
        taken = [finding for finding in case.found if kind in (None, finding.kind)]
        case.open = [finding for finding in case.open if kind not in (None, finding.kind)]
        for name in {finding.kind for finding in taken}:
            self._run.excuse(case.item.nodeid, name)
            self._excused.add(name)
        return taken

    def _begin(self, case: Case) -> None:
        if not case.is_running:
            case.is_running = self._run.call("npushim_test_begin", _encoded(case.item.nodeid))

    def _end(self, case: Case) -> None:
        if case.is_running:
            case.is_running = False
            # A fixture's value may release things when it is collected, and pytest holds on to it a little longer.
            getattr(case.item, "funcargs", {}).update(dict.fromkeys(case.fixtures))
            # So may an object in a cycle. A full collection is slow, and needed only if the test's objects grew old.
            gc.collect(1 if case.promotions == _promotions() else 2)
            self._run.call("npushim_test_end", None, None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._case = Case(item)
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Generator[None, Any, None]:
        """Fixtures of wider scope come first, and what they make belongs to no case."""
        case = self._case
        is_builtin = (getattr(fixturedef.func, "__module__", None) or "").startswith(("_pytest.", "npushim."))
        if case and fixturedef.scope == "function" and (not is_builtin or "setup_" in fixturedef.argname):
            if not case.fixtures:
                # Finalizers run in reverse, so this comes after those of the fixtures.
                case.item.addfinalizer(lambda: self._end(case))
            case.fixtures.append(fixturedef.argname)
            self._begin(case)
        yield
        # `getfixturevalue` may ask for one later. The case then counts leaks from here.
        if case and case.is_running and fixturedef.scope != "function" and not is_builtin:
            self._run.call("npushim_range_pop")
            case.is_running = False
            self._begin(case)

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_call")
    def pytest_runtest_call_markers(self, item: pytest.Item) -> None:
        case = self._case
        if case is None:
            return
        self._begin(case)
        if not case.is_running:
            pytest.fail("npushim cannot start; stderr has the reason", pytrace=False)
        # The body may add finalizers, which then run before this one.
        if not case.fixtures and isinstance(item, pytest.Function) and "request" in item._fixtureinfo.argnames:
            item.addfinalizer(lambda: self._end(case))
            case.fixtures.append("request")
        case.expected = _marked(item, "npushim_expect")
        closest = item.get_closest_marker("npushim_schedule")
        schedule = " ".join(_marked(item, "npushim_schedule")[: len(closest.args)]) if closest else ""
        if schedule and not self._run.call("npushim_set_schedule", _encoded(schedule)):
            pytest.fail(f"npushim_schedule takes lazy, eager or random:SEED, not {schedule!r}", pytrace=False)
        rules = ";".join(_marked(item, "npushim_fault"))
        if rules and os.environ.get("NPUSHIM_FAULT"):
            pytest.skip("the run has faults of its own")
        if rules and not self._run.call("npushim_fault_arm", _encoded(rules)):
            pytest.fail(f"npushim_fault cannot arm {rules!r}; stderr has the reason", pytrace=False)
        case.faults = rules

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        outcome = yield
        case = self._case
        if case is None:
            return
        case.has_run = True
        # A skip's traceback keeps the test's local objects, which may release things when they go.
        if outcome.excinfo and isinstance(outcome.excinfo[1], pytest.skip.Exception):
            traceback.clear_frames(outcome.excinfo[2])
        if case.fixtures:
            self._run.call("npushim_test_run_pending")
        else:
            self._end(case)
        if case.faults:
            fired = ctypes.c_uint64()
            self._run.call("npushim_fault_count", ctypes.byref(fired))
            self._run.call("npushim_fault_clear")
            if not fired.value:
                case.complaints.append(f"the fault {case.faults!r} never fired")
        if item.get_closest_marker("npushim_schedule"):
            self._run.call("npushim_set_schedule", None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        case = self._case
        if case is None:
            return
        self._collect()
        is_skipped = call.excinfo is not None and call.excinfo.errisinstance(pytest.skip.Exception)
        is_over = case.has_run and not case.is_running
        missing = [kind for kind in case.expected if not self._take(kind)]
        if is_over and not is_skipped:
            case.complaints += [f"expected a finding of the kind {kind!r}, and there was none" for kind in missing]
        if is_over or is_skipped:
            case.expected = []
        text = "\n".join([*map(str, case.open), *case.complaints])
        case.open, case.complaints = [], []
        case.has_failed |= call.excinfo is not None and not is_skipped
        if text and case.has_failed:
            case.item.add_report_section(call.when, "npushim", text)
        elif text:
            case.has_failed = True
            try:
                pytest.fail(text, pytrace=False)
            except pytest.fail.Exception:
                call.excinfo = pytest.ExceptionInfo.from_current()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "wasxfail") and report.skipped:
            self._take(None)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._case = None
        self._collect()
        # Or else the library would change this process's status for them.
        for kind in self._excused - self._stray:
            self._run.call("npushim_finding_count", _encoded(kind), ctypes.byref(ctypes.c_uint64()))
        status, self._summary = self._run.finish(int(session.exitstatus))
        if session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = status

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._summary:
            terminalreporter.section("npushim")
            terminalreporter.write(self._summary)
