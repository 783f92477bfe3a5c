"""Members of a tar archive, which can be joined in any order. `tarfile` writes only whole archives."""

import tarfile

END = bytes(2 * tarfile.BLOCKSIZE)


def file(path: str, data: bytes, is_executable: bool = False) -> bytes:
    member = tarfile.TarInfo(path.lstrip("/"))
    member.size = len(data)
    member.mode = 0o755 if is_executable else 0o644
    return b"".join([member.tobuf(tarfile.GNU_FORMAT), data, bytes(-len(data) % tarfile.BLOCKSIZE)])


def link(path: str, target: str) -> bytes:
    member = tarfile.TarInfo(path.lstrip("/"))
    about = {**member.get_info(), "type": tarfile.SYMTYPE, "linkname": target}
    return member.create_gnu_header(about, tarfile.ENCODING, "surrogateescape")
