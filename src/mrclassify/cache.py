"""Where compiled kernels and the built dictionary are kept between runs."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs


@functools.cache
def cache_folder() -> Path:
    """``$MRCLASSIFY_CACHE``, else the user's own cache, else a private folder that lasts for this run.

    The cache holds machine code, so it is never a folder that other users could write to.
    """
    folder = Path(os.environ.get("MRCLASSIFY_CACHE") or platformdirs.user_cache_dir("mrclassify")).absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="mrclassify-cache-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
