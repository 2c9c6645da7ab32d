TORCH_PYTHON ?= ../build/torch-env/bin/python

language_models:
	if command -v "$(TORCH_PYTHON)" >/dev/null; then \
	    "$(SDK)/bin/npushim" run -- "$(TORCH_PYTHON)" -B language_models.py $(ARGS); \
	else echo "The language models need PyTorch: run make torch-env."; fi
