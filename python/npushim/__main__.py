"""The `npushim` that a wheel puts on PATH. It gives way to the tree's."""

import os
import signal
import sys

from . import _tree


def main() -> None:
    # Python ignores these, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        program = _tree.find() / "bin" / "npushim"
        os.execv(program, [str(program), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"npushim: cannot set up the SDK tree, here or under XDG_CACHE_HOME: {error}")


if __name__ == "__main__":
    main()
