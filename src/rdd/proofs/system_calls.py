"""A seccomp filter for what namespaces leave open: the user's kernel keyring, and a virtual machine's host.

bubblewrap takes it as a compiled BPF program. It is empty for a processor that is not listed here.
"""

import errno
import platform
import struct

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # offsets in the kernel's `seccomp_data`
_ALLOW, _REFUSE = 0x7FFF_0000, 0x0005_0000 | errno.ENOSYS
_X32_CALLS = 0x4000_0000  # a second numbering of the same calls
_IO_URING_SETUP = 425  # a ring can open sockets without a call of `socket`
_AF_VSOCK = 40

# The kernel's name for the architecture; the number of `socket`; those of add_key, request_key and keyctl.
_PROCESSORS = {
    "x86_64": (0xC000_003E, 41, (248, 249, 250)),
    "aarch64": (0xC000_00B7, 198, (217, 218, 219)),
}


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)


def _refuse_if(comparison: int, value: int) -> bytes:
    return _step(comparison, value, skip_if_false=1) + _step(_RETURN, _REFUSE)


def _return_unless_equal(value: int, result: int) -> bytes:
    return _step(_IF_EQUAL, value, skip_if_true=1) + _step(_RETURN, result)


def _compiled(processor: str) -> bytes:
    if processor not in _PROCESSORS:
        return b""
    architecture, socket, keyring = _PROCESSORS[processor]
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _return_unless_equal(architecture, _REFUSE),
        _step(_LOAD, _NUMBER),
        _refuse_if(_IF_AT_LEAST, _X32_CALLS),
        *(_refuse_if(_IF_EQUAL, call) for call in (*keyring, _IO_URING_SETUP)),
        _return_unless_equal(socket, _ALLOW),
        _step(_LOAD, _FIRST_ARGUMENT),
        _refuse_if(_IF_EQUAL, _AF_VSOCK),
        _step(_RETURN, _ALLOW),
    ]
    return b"".join(steps)


FILTER = _compiled(platform.machine())
