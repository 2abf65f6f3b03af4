"""The few `hadoop fs` commands that the package uses, on this machine's disk, with HDFS's rules for moving.

$FS_DIES_AT=N makes the Nth call and all later ones fail, as if the client's machine had died.
"""

import glob
import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote

verb, *names = sys.argv[2:]
names = [name for name in names if not name.startswith("-")]
paths = [Path(re.sub(r"^\w+://|\\|{(?=\\,})|(?<=\\,)}", "", name)) for name in names]
with open(os.environ["FS_CALLS"], "a+") as calls:
    print(verb, file=calls, flush=True)
    calls.seek(0)
    if len(calls.readlines()) >= int(os.environ.get("FS_DIES_AT", 10**6)):
        sys.exit(f"{verb[1:]}: Connection refused")


def matches(pattern):
    found = [pattern] if pattern.exists() else sorted(map(Path, glob.glob(str(pattern))))
    return found or fail(pattern, "No such file or directory")


def fail(path, cause):
    sys.exit(f"{verb[1:]}: `{path}': {cause}")


if verb == "-ls":
    for top in matches(paths[0]):
        for file in filter(Path.is_file, [top, *top.rglob("*")]):
            uri = f"{names[0].partition(':')[0]}://{file}"
            print(f"-rw-r--r--   1 user group {file.stat().st_size} 2020-01-01 00:00 {uri}")
elif verb == "-cat":
    sys.stdout.buffer.writelines(file.read_bytes() for file in matches(paths[0]))
elif verb == "-stat":
    print("directory" if matches(paths[1])[0].is_dir() else "regular file")
elif verb == "-put":
    matches(paths[1].parent)
    paths[0] = Path(unquote(str(paths[0])))
    (shutil.copytree if paths[0].is_dir() else shutil.copy)(*paths)
elif verb == "-mkdir":
    paths[0].mkdir(parents=True, exist_ok=True)
elif verb == "-mv":
    matches(paths[0])
    if paths[1].is_file():
        fail(paths[1], "File exists")
    shutil.move(*paths)
elif verb == "-rm":
    for path in filter(Path.exists, paths):
        (shutil.rmtree if path.is_dir() else os.unlink)(path)
