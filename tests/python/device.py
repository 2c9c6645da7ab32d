"""A few calls of ACL through ctypes, for the suites that the tests write. It runs on every Python 3 from 3.8 on."""

import atexit
from ctypes import CDLL, byref, c_size_t, c_void_p

acl = CDLL("libascendcl.so")
SIZE = c_size_t(4096)
assert acl.aclInit(None) == 0 and acl.aclrtSetDevice(0) == 0
one, two = c_void_p(), c_void_p()
assert acl.aclrtCreateStream(byref(one)) == 0 and acl.aclrtCreateStream(byref(two)) == 0


def allocate(size=SIZE.value):
    block = c_void_p()
    if acl.aclrtMalloc(byref(block), c_size_t(size), 0) != 0:
        raise MemoryError
    return block


def free(block):
    acl.aclrtFree(block)


def fill(block, stream):
    assert acl.aclrtMemsetAsync(block, SIZE, 7, SIZE, stream) == 0


def wait():
    assert acl.aclrtSynchronizeDevice() == 0


def race():
    block = allocate()
    fill(block, one)
    fill(block, two)
    wait()
    free(block)


@atexit.register
def close():
    assert acl.aclrtDestroyStream(one) == 0 and acl.aclrtDestroyStream(two) == 0
