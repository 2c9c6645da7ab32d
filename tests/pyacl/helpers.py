import acl
import numpy as np

TO_DEVICE, TO_HOST = 1, 2


def ok(result):
    """The outputs of a call that succeeded."""
    *values, status = result if isinstance(result, tuple) else (result,)
    assert status == 0, acl.get_recent_err_msg()
    return values[0] if len(values) == 1 else values


def download(address, shape, dtype=np.uint8):
    array = np.empty(shape, dtype)
    ok(acl.rt.memcpy(acl.util.numpy_to_ptr(array), array.nbytes, address, array.nbytes, TO_HOST))
    return array
