"""`pytest --npushim`, on suites that call ACL through ctypes."""

import json
import re
import subprocess

import pytest

BLAME = """
    import subprocess, sys
    import pytest
    from device import *

    def test_before():
        free(allocate())

    def test_race():
        block = allocate()
        fill(block, one)
        fill(block, two)
        wait()
        free(block)

    def test_leak():
        allocate()

    @pytest.fixture(scope="module")
    def cache():
        block = allocate()
        yield block
        free(block)

    def test_first_user_of_a_cache(cache): pass

    def test_unfinished(cache):
        fill(cache, one)

    @pytest.fixture
    def blocks():
        class Blocks(list):
            def __del__(self):
                wait()
                [free(block) for block in self]
        return Blocks([allocate()])

    def test_its_fixture_cleans_up(blocks):
        blocks.append(allocate())
        fill(blocks[1], one)

    def test_race_that_nobody_waits_for(blocks):
        fill(blocks[0], one)
        fill(blocks[0], two)

    def test_leak_beside_a_fixture(blocks):
        allocate()

    def test_child():
        subprocess.run([sys.executable, "-c", "import device; device.race()"])

    def test_after():
        import _npushim_c
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_only_the_guilty_tests_fail_with_kind_and_line(session, workers):
    done = session(BLAME, "--npushim", "-n", workers)
    assert done.returncode == 1
    assert {name: outcome for name, outcome in done.outcomes.items() if outcome != "passed"} == {
        "test_race": "failure",
        "test_leak": "failure",
        "test_unfinished": "failure",
        "test_race_that_nobody_waits_for": "failure",
        "test_leak_beside_a_fixture": "error",
        "test_child": "failure",
    }
    assert len(done.outcomes) == 10
    for name, kind in [("race", "race"), ("leak", "leak"), ("unfinished", "unfinished-work"), ("child", "race")]:
        assert re.match(rf"Failed: {kind} at device.py:\d+", done.texts[f"test_{name}"])
    assert "test_it.py:11" in done.texts["test_race"] and "test_it.py:10" in done.texts["test_race"]


PURPOSE = """
    import subprocess, sys, time
    from ctypes import *
    import pytest
    from device import *

    @pytest.mark.npushim_expect("race", "leak")
    def test_expected():
        race()
        allocate()

    @pytest.mark.npushim_expect("race")
    @pytest.mark.npushim_expect("leak")
    def test_two_markers():
        test_expected()

    @pytest.mark.npushim_fault("fail:aclrtMalloc,nth=1")
    @pytest.mark.npushim_fault("fail:aclrtMallocHost,nth=1")
    def test_two_faults():
        assert acl.aclrtMallocHost(byref(c_void_p()), SIZE) != 0
        with pytest.raises(MemoryError):
            allocate()

    @pytest.mark.npushim_expect("race")
    def test_expected_of_a_child():
        subprocess.run([sys.executable, "-c", "import device; device.race()"])

    @pytest.mark.xfail(strict=True)
    def test_known(tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        tmp_path.rmdir()
        race()

    def test_fixture(npushim):
        assert npushim.findings() == []
        race()
        [finding] = npushim.findings("race")
        assert (finding.kind, finding.severity, finding.file.endswith("device.py")) == ("race", "error", True)

    def test_memory(npushim):
        before = npushim.memory().live
        assert npushim.memory().peak == before
        free(allocate(4 << 20))
        assert npushim.memory() == (before, before + (6 << 20))

    def test_the_peak_is_each_tests_own(npushim):
        test_memory(npushim)

    @pytest.mark.npushim_fault("fail:aclrtMalloc,nth=2")
    def test_fault():
        free(allocate())
        with pytest.raises(MemoryError):
            allocate()

    def has_run_at_once():
        block, flag = allocate(), c_void_p()
        acl.aclrtMallocHost(byref(flag), SIZE)
        fill(block, one)
        wait()
        memset(flag, 0, 1)
        acl.aclrtMemcpyAsync(flag, c_size_t(1), block, c_size_t(1), 2, one)
        seen = string_at(flag, 1)
        wait()
        acl.aclrtFreeHost(flag), free(block)
        return seen == b"\\7"

    @pytest.mark.npushim_schedule("eager")
    def test_eager():
        assert has_run_at_once()

    def test_lazy_again():
        assert not has_run_at_once()
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_markers_and_the_fixture_pass_a_session_with_mistakes_made_on_purpose(session, workers):
    done = session(PURPOSE, "--npushim", "--npushim-strict", "-n", workers)
    assert done.outcomes.pop("test_known") == "skipped"
    assert (done.returncode, list(done.outcomes.values())) == (0, ["passed"] * 10)


def test_what_is_released_late_is_no_leak(session):
    source = """
        import gc, pytest
        from device import *
        class Owner(list):
            def __del__(self):
                free(self[0])
        @pytest.fixture(scope="module")
        def cache():
            yield Owner([allocate()])
        def test_finalizer(request):
            block = allocate()
            request.addfinalizer(lambda: free(block))
        @pytest.mark.parametrize("age", [0, 2])
        def test_cycle(age):
            owner = Owner([allocate()])
            with pytest.raises(ValueError) as caught:
                int("x")
            gc.collect(age)
        def test_wider_fixture(request):
            request.getfixturevalue("cache")
        def test_skip():
            owner = Owner([allocate()])
            pytest.skip("no")
        @pytest.fixture(scope="module")
        def other(): pass
        def test_leak(request):
            request.getfixturevalue("other")
            allocate()
    """
    done = session(source, "--npushim")
    assert list(done.outcomes.values()) == ["passed"] * 4 + ["skipped", "error"]
    assert "leak at device.py" in done.texts["test_leak"]


def test_a_suppression_does_not_match_the_frames_of_pytest(session, folder):
    (folder / "known.supp").write_text("race:session\nrace:runner\nrace:test_known\n")
    source = "import device\ndef test_known(): device.race()\ndef test_new(): device.race()"
    done = session(source, "--npushim", "--npushim-suppressions=known.supp")
    assert done.outcomes == {"test_known": "passed", "test_new": "failure"}


def test_a_child_may_use_a_device_after_its_parent_has_only_asked_for_memory_use(session):
    source = """
        import importlib, multiprocessing, pytest
        def test_it(npushim):
            assert npushim.memory(0) == (0, 0)
            with pytest.raises(ValueError):
                npushim.memory(99)
            child = multiprocessing.get_context("fork").Process(target=importlib.import_module, args=["device"])
            child.start(), child.join()
            assert child.exitcode == 0
    """
    done = session(source, "--npushim")
    assert (done.returncode, done.outcomes) == (0, {"test_it": "passed"})


def test_a_marker_that_does_not_hold_fails_its_test(session):
    source = """
        import pytest
        from device import *
        @pytest.mark.npushim_expect("race")
        def test_none(): pass
        @pytest.mark.npushim_expect("leak")
        def test_another(): allocate(), race()
        @pytest.mark.npushim_fault("fail:aclrtMalloc")
        def test_unfired(): pass
        @pytest.mark.npushim_fault("explode")
        def test_bad_fault(): pass
        @pytest.mark.npushim_schedule("soon")
        def test_bad_schedule(): pass
        @pytest.mark.npushim_expect
        def test_bare(): pass
        def test_own_failure(): race(); assert 1 == 2
        def test_innocent(): free(allocate())
    """
    done = session(source, "--npushim")
    assert done.outcomes.pop("test_innocent") == "passed"
    reasons = ["there was none", "race at", "never fired", "cannot arm", "not 'soon'", "strings", "assert 1 == 2"]
    assert [reason in done.texts[name] for name, reason in zip(done.outcomes, reasons, strict=True)] == [True] * 7


def test_an_error_outside_any_test_fails_the_session(session):
    source = """
        import device, pytest
        device.race()
        @pytest.mark.npushim_expect("race")
        def test_it(): device.race()
    """
    done = session(source, "--npushim")
    assert (done.returncode, done.outcomes) == (66, {"test_it": "passed"})
    assert "npushim: found" in done.stdout


def test_the_options_reach_the_run(session, folder):
    source = """
        from ctypes import c_char_p
        from device import *
        def test_machine():
            acl.aclrtGetSocName.restype = c_char_p
            assert acl.aclrtGetSocName().startswith(b"Ascend310P")
        def test_race(): race()
        def test_suppressed(): allocate()
    """
    (folder / "known.supp").write_text("leak:test_suppressed\n")
    options = ["machine=ascend-310p", "suppressions=known.supp", "report=a b.jsonl", "report=page.html"]
    done = session(source, "--npushim", *(f"--npushim-{option}" for option in options))
    assert list(done.outcomes.values()) == ["passed", "failure", "passed"]
    [finding] = map(json.loads, (folder / "a b.jsonl").read_text().splitlines())
    assert (finding["kind"], finding["test"]) == ("race", "test_it.py::test_race")
    assert [frame["function"] for frame in finding["operations"][1]["stack"]] == ["fill", "race", "test_race"]
    assert "test_it.py::test_race" in (folder / "page.html").read_text()

    assert session(source, "--npushim", "--npushim-check=api", "-k", "test_race").returncode == 0


def test_it_takes_every_option_of_run_that_applies(session, sdk):
    runs = subprocess.check_output([sdk / "bin/npushim", "run", "--help"], text=True)
    ours = re.findall(r"^  --npushim-([a-z-]+)", session("", "--help").stdout, re.MULTILINE)
    assert set(ours) == set(re.findall(r"^ +--([a-z-]+)", runs, re.MULTILINE)) - {"test"}


def test_a_bad_option_is_a_usage_error(session):
    done = session("", "--npushim", "--npushim-machine=atlas-a9")
    assert done.returncode == 4 and "atlas-a9" in done.stderr


def test_it_joins_a_run_around_it(session, sdk):
    source = "import device\ndef test_race(): device.race()\ndef test_clean(): pass"
    done = session(source, "--npushim", launcher=[sdk / "bin/npushim", "run", "--check", "all", "--"])
    assert (done.returncode, done.outcomes) == (1, {"test_race": "failure", "test_clean": "passed"})


def test_without_the_flag_nothing_is_loaded(session):
    source = """
        import importlib.util, os, sys, pytest
        @pytest.mark.npushim_expect("race")
        def test_plain():
            assert "libnpushim" not in open("/proc/self/maps").read()
            assert [name for name in sys.modules if name.startswith("npushim.")] == ["npushim.pytest_plugin"]
            assert "ASCEND_HOME_PATH" not in os.environ and importlib.util.find_spec("acl") is None
        def test_fixture(npushim): pass
    """
    done = session(source, "--npushim-strict")
    assert (done.returncode, done.outcomes) == (0, {"test_plain": "passed", "test_fixture": "skipped"})
