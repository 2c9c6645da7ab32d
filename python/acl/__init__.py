"""pyACL, the Python form of ACL, over npushim's libraries.

Pointers, handles and enumerations are integers. Errors are returned, after the outputs if there are any.
"""

from __future__ import annotations

import ctypes as _t
import sys as _sys

import _npushim_c as _c

from . import mdl as mdl
from . import media as media
from . import rt as rt
from . import util as util
from ._regular_init import *

_library = _c.Library("libascendcl.so")
_init = _library.function("aclInit", _t.c_int32, _t.c_char_p)
_log = _library.function("aclAppLog", None, _t.c_int32, _t.c_char_p, _t.c_char_p, _t.c_uint32, _t.c_char_p)


def init(config_path: str = "", /) -> int:
    return int(_init(_c.text(config_path) or None))


def app_log(level: int, message: str, /) -> None:
    caller = _sys._getframe(1)
    function, file = _c.text(caller.f_code.co_name), _c.text(caller.f_code.co_filename)
    _log(_c.int32(level), function, file, caller.f_lineno, b"%s", _c.text(message))
