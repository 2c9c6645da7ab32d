TORCH_PYTHON ?= ../build/torch-env/bin/python

# ARGS takes the script's options, as in `make bench ONLY=suite ARGS="--cpu-time convolution"`.
suite:
	if command -v "$(TORCH_PYTHON)" >/dev/null; then "$(SDK)/bin/npushim" run -- "$(TORCH_PYTHON)" -B suite.py $(ARGS); \
	else echo "The operator suite needs PyTorch: run make torch-env."; fi
