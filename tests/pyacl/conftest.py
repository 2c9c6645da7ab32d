"""A device for a whole file of tests, and what they put on it."""

import contextlib

import acl
import pytest
from helpers import TO_DEVICE, ok


@pytest.fixture(scope="module", autouse=True)
def device():
    ok(acl.init())
    ok(acl.rt.set_device(0))
    yield
    ok(acl.rt.reset_device(0))
    ok(acl.finalize())


@pytest.fixture
def own():
    """own(handle, destroy) gives the handle, and destroys it after the test."""
    with contextlib.ExitStack() as stack:

        def keep(handle, destroy):
            stack.callback(lambda: ok(destroy(handle)))
            return handle

        yield keep


@pytest.fixture
def stream(own):
    return own(ok(acl.rt.create_stream()), acl.rt.destroy_stream)


@pytest.fixture
def upload(own):
    def to_device(data):
        address = own(ok(acl.media.dvpp_malloc(len(data))), acl.media.dvpp_free)
        ok(acl.rt.memcpy(address, len(data), acl.util.bytes_to_ptr(data), len(data), TO_DEVICE))
        return address

    return to_device
