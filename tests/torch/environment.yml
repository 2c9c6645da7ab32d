# The wheels are in requirements.txt. PyPI's torch is a CUDA build, which cannot load torch_npu.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch=2.13.0=cpu_generic*
  - numpy=2.4.6
  - pyyaml=6.0.3
  - pip
