TORCH_PYTHON ?= ../build/torch-env/bin/python

distilgpt2:
	if command -v "$(TORCH_PYTHON)" >/dev/null; then "$(SDK)/bin/npushim" run -- "$(TORCH_PYTHON)" distilgpt2.py; \
	else echo "Two rows need PyTorch: run make torch-env."; fi
