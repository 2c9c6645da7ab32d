"""A call through the module `acl`, beside the same call made with ctypes alone."""

import ctypes
import statistics
import timeit

import acl

ROUNDS, REPEATS = 21, 5000
TARGET = 1.5

library = ctypes.CDLL("libascendcl.so")
library.aclrtSynchronizeStream.argtypes = [ctypes.c_void_p]
library.aclrtGetDevice.argtypes = [ctypes.c_void_p]
library.aclrtMemcpy.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def compare(work: str, ours: str, bare: str, **names: object) -> None:
    scope = {"acl": acl, "ctypes": ctypes, "library": library, **names}
    timers = [timeit.Timer(statement, globals=scope) for statement in (ours, bare)]
    rounds = [[timer.timeit(REPEATS) / REPEATS * 1e9 for timer in timers] for _ in range(ROUNDS)]
    ours_ns, bare_ns = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(first / second for first, second in rounds)
    verdict = f"{ratio:6.3f}x, at most {TARGET:.2f}x{'  MISSED' if ratio > TARGET else ''}"
    print(f"{work:<36} {ours_ns:11.0f} ns   {'bare ctypes':<24} {bare_ns:11.0f} ns   {verdict}")


def main() -> None:
    statuses = [acl.init(), acl.rt.set_device(0)]
    (stream, opened), (memory, allocated) = acl.rt.create_stream(), acl.rt.malloc(64, 0)
    data = bytes(64)
    copy = memory, 64, acl.util.bytes_to_ptr(data), 64, 1
    if any([*statuses, opened, allocated, acl.rt.memcpy(*copy)]):
        raise SystemExit(acl.get_recent_err_msg())
    compare("pyACL, one argument", "acl.rt.synchronize_stream(s)", "library.aclrtSynchronizeStream(s)", s=stream)
    compare("pyACL, five arguments", "acl.rt.memcpy(*copy)", "library.aclrtMemcpy(*copy)", copy=copy)
    bare = "device = ctypes.c_int(); library.aclrtGetDevice(ctypes.byref(device)); device.value"
    compare("pyACL, one output", "acl.rt.get_device()", bare)
    acl.rt.free(memory)
    acl.rt.destroy_stream(stream)
    acl.rt.reset_device(0)
    acl.finalize()


main()
