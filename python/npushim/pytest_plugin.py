"""`pytest --npushim`. pytest loads this in every session, so all but the options waits for the flag."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .testing import Simulator

NAME = "npushim-cases"

# Those of `npushim run`, each with its kind of value. It checks them, and its help has their meaning.
OPTIONS = {
    "machine": "NAME|FILE",
    "backend": "sim|vendor",
    "vendor-path": "DIRS",
    "network": "INTERFACE",
    "check": "off|api|all",
    "strict": None,
    "halt": None,
    "card-rules": "refuse|warn",
    "report": "FILE",
    "schedule": "lazy|eager|random:SEED",
    "suppressions": "FILE",
    "fault": "SPEC",
    "trace": "FILE",
    "kernels": "LIBRARIES",
    "models": "DIRS",
    "summary": None,
}

MARKERS = [
    "npushim_expect(*kinds): the test must cause a finding of each kind, and is not failed by those",
    "npushim_fault(*rules): inject these faults, written as for --fault, into the test's body",
    "npushim_schedule(schedule): run the test's queued work as lazy, eager or random:SEED",
]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("npushim")
    group.addoption("--npushim", action="store_true", help="run on npushim, and fail each test that causes a finding")
    for name, value in OPTIONS.items():
        about = f"as `npushim run --{name}`" + (" (default: all)" if name == "check" else "")
        if value is None:
            group.addoption(f"--npushim-{name}", action="append_const", const=None, help=about)
        else:
            group.addoption(f"--npushim-{name}", action="append", metavar=value, help=about)


def _start(config: pytest.Config) -> None:
    given = vars(config.known_args_namespace)
    if not given.get("npushim") or config.pluginmanager.has_plugin(NAME):
        return
    from ._cases import Cases
    from ._run import Run

    flags = [
        f"--{name}" if value is None else f"--{name}={value}"
        for name in OPTIONS
        for value in given.get("npushim_" + name.replace("-", "_")) or []
    ]
    run = Run(flags, ["pytest", *map(str, config.invocation_params.args)])
    config.add_cleanup(run.close)
    config.pluginmanager.register(Cases(run), NAME)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may import torch, which loads the libraries."""
    _start(early_config)


def pytest_configure(config: pytest.Config) -> None:
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)


@pytest.fixture
def npushim(request: pytest.FixtureRequest) -> Simulator:
    """The test's findings so far, and the use of device memory."""
    cases = request.config.pluginmanager.get_plugin(NAME)
    if cases is None:
        pytest.skip("needs --npushim")
    simulator: Simulator = cases.simulator()
    return simulator
