pyacl:
	if command -v python3 >/dev/null; then PYTHONDONTWRITEBYTECODE=1 "$(SDK)/bin/npushim" run -- python3 pyacl.py; \
	else echo "Three rows need python3."; fi
