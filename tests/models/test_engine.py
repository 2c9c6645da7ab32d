"""Finding ONNX Runtime, and living with it in someone else's process."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from graphs import node

LIBRARY = next((Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.so*"))


@pytest.fixture
def program(houmo, build):
    """Runs tcim_engine.cpp. Its model takes some milliseconds, and gives 256 for inputs of 1."""
    nodes = [node("MatMul", [f"v{step}", "w"], [f"v{step + 1}"]) for step in range(8)]
    nodes.append(node("ReduceSum", ["v8", "axes"], ["y"]))
    weights = {"w": np.eye(256, dtype="f4"), "axes": np.array([1])}
    houmo.onnx(nodes, {"v0": ("f4", [256, 256])}, {"y": ("f4", [256, 1])}, weights)
    path = build("tcim_engine.cpp", "-ltcim_runtime_lite")
    return lambda case, **options: houmo.run(path, case, **options)


def test_without_the_engine_a_model_loads_and_its_run_says_what_to_install(program, run, sdk):
    nowhere = {"PATH": "/absent"}
    result = program("once", env=nowhere, status=1)
    assert result.stdout == "loaded\n"
    assert "pip install onnxruntime" in result.stderr
    assert "pip install onnxruntime" in run(sdk / "bin/npushim", "doctor", "--machine", "m50", env=nowhere).stdout


def test_the_doctor_names_the_engine_and_fails_for_a_wrong_variable(run, sdk):
    doctor = sdk / "bin/npushim", "doctor", "--machine", "m50"
    assert f"ONNX Runtime {onnxruntime.__version__} is {LIBRARY}" in run(*doctor).stdout
    for wrong in "/absent", __file__, str(sdk / "lib64/libacl_rt.so"):
        assert "NPUSHIM_ONNXRUNTIME: " in run(*doctor, env={"NPUSHIM_ONNXRUNTIME": wrong}, status=1).stdout


def test_the_engine_is_found_by_the_variable_or_on_the_library_path(program, tmp_path):
    (tmp_path / "libonnxruntime.so.1").symlink_to(LIBRARY)
    places = [("NPUSHIM_ONNXRUNTIME", LIBRARY), ("NPUSHIM_ONNXRUNTIME", LIBRARY.parent), ("LD_LIBRARY_PATH", tmp_path)]
    for variable, place in places:
        assert program("once", env={"PATH": "/absent", variable: str(place)}).stderr == ""


def test_an_installed_tree_finds_the_engine_of_its_own_environment(program, build, sdk, tmp_path):
    packages = tmp_path / "an environment/site-packages"
    tree = shutil.copytree(sdk, packages / "npushim/sdk", symlinks=True, ignore=shutil.ignore_patterns("*.h", "*.a"))
    (packages / "onnxruntime").symlink_to(LIBRARY.parents[1])
    command = [build("tcim_engine.cpp", "-ltcim_runtime_lite"), "once"]
    subprocess.run(command, cwd=tmp_path, env={"PATH": "/absent", "LD_LIBRARY_PATH": tree / "lib64"}, check=True)


def test_the_search_runs_nothing_from_the_current_directory(program, tmp_path):
    for name in "importlib.py", "onnxruntime.py", "os.py":
        (tmp_path / name).write_text("open('ran', 'w')")
    program("once")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("case", ["telemetry", "idle", "fork", "global", "threads"])
def test_the_engine_behaves_in_the_programs_process(program, case):
    assert program(case).stdout == "loaded\n"


def test_exit_during_a_run_is_clean(program):
    for _ in range(5):
        program("exit", options=["--schedule", "eager"])


def test_the_program_may_use_onnx_runtime_itself(houmo):
    houmo.identity([2])
    houmo.python("""
        import onnxruntime
        x = np.array([1, 2], "f4")
        own = onnxruntime.InferenceSession("m.onnx")
        module = runtime.load("m.hmm")
        module.set_input("x", x), module.run(True)
        assert module.get_output("y").numpy().tolist() == own.run(None, {"x": x})[0].tolist() == [1, 2]""")


@pytest.mark.parametrize(
    ("rows", "is_external", "env"), [(4, True, {}), (5000, False, {}), (5000, True, {"TMPDIR": "/absent"})]
)
def test_weights_of_any_size_reach_the_engine_from_either_place(houmo, rows, is_external, env):
    table = np.random.default_rng(1).standard_normal((rows, 1000), "f4")
    graph = [node("Gather", ["w", "x"], ["y"])], {"x": ("i4", [2])}, {"y": ("f4", [2, 1000])}, {"w": table}
    houmo.onnx(*graph, save_as_external_data=is_external, location="m.data")
    np.testing.assert_array_equal(houmo.infer(env, x=np.array([rows - 1, 0], "i4"))["y"], table[[-1, 0]])
    assert "cannot run the model on these inputs" in houmo.refusal(x=np.array([rows, 0], "i4"))


def test_modules_of_one_manager_share_the_engines_weights(houmo):
    table = np.ones((5000, 1000), "f4")
    houmo.onnx([node("Gather", ["w", "x"], ["y"])], {"x": ("i4", [1])}, {"y": ("f4", [1, 1000])}, {"w": table})
    houmo.python("""
        import resource
        option = runtime.Option(runtime.WeightManager(0))
        modules, peaks = [runtime.load("m.hmm", option) for _ in range(8)], []
        for module in modules:
            module.set_input("x", np.array([1])), module.run(True)
            assert module.get_output("y").numpy().sum() == 1000
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        assert peaks[-1] - peaks[0] < 20_000, peaks""")


def test_an_operator_that_the_engine_lacks_is_named(houmo):
    houmo.onnx([node("Frobnicate", ["x"], ["y"])], {"x": ("f4", [1])}, {"y": ("f4", [1])})
    reason = houmo.refusal(x=np.ones(1, "f4"))
    assert "Status.UNSUPPORTED" in reason and "Frobnicate" in reason
