TORCH_PYTHON ?= ../build/torch-env/bin/python

python:
	if command -v "$(TORCH_PYTHON)" >/dev/null; then PATH="$(abspath $(SDK))/bin:$$PATH" PYTHONDONTWRITEBYTECODE=1 \
	    PYTHONPATH="$(abspath $(SDK))/python/site-packages" "$(TORCH_PYTHON)" python_costs.py; \
	else echo "The rows for Python need PyTorch: run make torch-env."; fi
