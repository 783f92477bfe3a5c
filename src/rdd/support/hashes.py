"""SHA-256 for short texts. hashlib loads OpenSSL, which takes longer than all of a review's hashing."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import sha256
else:
    try:
        if sys.version_info >= (3, 12):
            from _sha2 import sha256
        else:
            from _sha256 import sha256
    except ImportError:  # Python can be built without its own
        from hashlib import sha256

__all__ = ["sha256"]
