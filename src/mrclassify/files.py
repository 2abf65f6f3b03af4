"""Writing a file so that readers see the old one or the new one, never a part."""

import contextlib
import functools
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of ``path`` if the block ends without an error."""
    target = Path(path)
    # A device, a pipe or an inherited descriptor cannot be replaced.
    if (target.exists() and not target.is_file()) or str(path).startswith(("/dev/std", "/dev/fd/")):
        with open(target, "ab") as stream:
            yield stream
        return
    target = target.resolve()
    draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        mode = (
            target.stat().st_mode & 0o777 if target.exists() else 0o666
        )  # a private file's draft is private
        nameless = _open_nameless(target.parent, mode)
        with nameless or open(draft, "xb", opener=functools.partial(os.open, mode=mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if nameless:
                # Naming a folder descriptor is what makes Python follow the link.
                os.link(f"/proc/self/fd/{stream.fileno()}", draft, src_dir_fd=stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise OSError(
            f"{path}: cannot write it: {error.strerror or error}. Any old file is unchanged."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def _open_nameless(folder: Path, mode: int) -> BinaryIO | None:
    """Linux can keep a file out of its folder until it is complete, so that a kill leaves no draft."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None
