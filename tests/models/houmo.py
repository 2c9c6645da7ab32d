"""Runs Houmo models through tcim_lite, in a process of their own."""

import sys
import textwrap

import graphs
import numpy as np

PRELUDE = "import numpy as np, pytest, tcim_lite\nfrom tcim_lite import runtime\n"
INFER = """
module = runtime.load("m.hmm")
for name, array in np.load("inputs.npz").items():
    module.set_input(name, array)
module.run()
module.sync()
names = map(module.get_output_name, range(module.get_num_outputs()))
np.savez("outputs.npz", **{name: module.get_output(name).numpy() for name in names})
"""


class Houmo:
    def __init__(self, folder, run):
        self.folder, self.run = folder, run
        (folder / "m.hmm").write_bytes(b"a placeholder")
        self.manifest()

    def manifest(self, text=""):
        (self.folder / "m.hmm.toml").write_text('onnx = "m.onnx"\n' + textwrap.dedent(text))

    def onnx(self, *graph, **options):
        return graphs.save(self.folder / "m.onnx", *graph, **options)

    def identity(self, shape, kind="f4"):
        self.onnx([graphs.node("Identity", ["x"], ["y"])], {"x": (kind, shape)}, {"y": (kind, shape)})

    def python(self, code, **options):
        (self.folder / "program.py").write_text(PRELUDE + textwrap.dedent(code))
        return self.run(sys.executable, "program.py", **options)

    def infer(self, env=None, **inputs):
        np.savez(self.folder / "inputs.npz", **inputs)
        self.python(INFER, env=env)
        return dict(np.load(self.folder / "outputs.npz"))

    def refusal(self, env=None, **inputs):
        """The exception's line."""
        np.savez(self.folder / "inputs.npz", **inputs)
        lines = self.python(INFER, env=env, status=1).stderr.splitlines()
        return next(line for line in lines if line.startswith("RuntimeError"))
