"""Amazon S3."""

import contextlib
import errno
import fnmatch
import re
import secrets
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from mrclassify.errors import InputError
from mrclassify.inputs.source import RemoteFile
from mrclassify.runners.configuration import configuration
from mrclassify.runners.store import SUCCESS, Store, stream_of
from mrclassify.settings.running import RunOptions

_CREDENTIALS = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token", "s3_endpoint")


@contextlib.contextmanager
def aws_errors() -> Iterator[None]:
    """Raise boto3's errors as ``OSError``."""
    try:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise InputError("S3 and EMR need boto3. Run: pip install 'mrclassify[aws]'") from None
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(errno.EIO, f"AWS: {str(error).rstrip('.')}") from error


class S3(Store):
    @aws_errors()
    def __init__(self, options: RunOptions) -> None:
        from mrjob.fs.s3 import S3Filesystem

        config = configuration(options, "emr", options.runner or "emr")
        account = {name: config.get(name) for name in _CREDENTIALS}
        self._client = S3Filesystem(**account, s3_region=config.get("region")).make_s3_client()

    def list(self, path: str) -> Sequence[RemoteFile]:
        return [file for file in self._starting(path) if f"{file.uri}/".startswith(f"{path}/")]

    def matching(self, pattern: str) -> Sequence[RemoteFile]:
        wanted = pattern.rstrip("/").split("/")
        return [
            file
            for file in self._starting(re.split(r"[*?\[]", pattern)[0].rstrip("/"))
            if len(parts := file.uri.split("/")) >= len(wanted)
            and all(map(fnmatch.fnmatchcase, parts, wanted))
            and not file.uri.endswith("/")
        ]

    def open(self, path: str) -> BinaryIO:
        def content() -> Generator[bytes, None, None]:
            with aws_errors(), contextlib.closing(self._client.get_object(**_place(path))["Body"]) as body:
                yield from body.iter_chunks(1 << 20)

        return stream_of(content())

    @aws_errors()
    def put(self, local: Path, path: str) -> None:
        if not local.is_dir():
            self._client.upload_file(str(local), **_place(path))
            return
        for file in local.iterdir():
            self.put(file, f"{path}/{file.name}")

    def remove(self, *paths: str) -> None:
        self._delete([file.uri for path in paths for file in self.list(path)])

    @aws_errors()
    def replace_folder(self, draft: str, folder: str) -> None:
        """S3 cannot rename. The new parts are copied in beside the old, which go once all have arrived."""
        old, ending = [file.uri for file in self.list(folder)], secrets.token_hex(4)
        names = [file.uri.removeprefix(f"{draft}/") for file in self.list(draft)]
        parts = {name: f"{folder}/{name}-{ending}" for name in names if name.startswith("part-")}
        marks = {name: f"{folder}/{name}" for name in names if name not in parts and name != SUCCESS}
        success = f"{folder}/{SUCCESS}"
        try:
            self._delete([success])
            for name, uri in (parts | marks).items():
                self._client.copy(_place(f"{draft}/{name}"), **_place(uri))
        except BaseException:
            self._delete([*parts.values()])
            if success in old:
                self._client.put_object(**_place(success))
            raise
        self._delete([uri for uri in old if uri not in marks.values()])
        present = {file.uri for file in self.list(folder) if file.uri.startswith(f"{folder}/part-")}
        if present != set(parts.values()):
            self._delete([success])
            raise OSError(f"{folder}: another run wrote there at the same time. Run again, with --overwrite.")
        self._client.put_object(**_place(success))
        self.remove(draft)

    @aws_errors()
    def _starting(self, prefix: str) -> Sequence[RemoteFile]:
        bucket, key = _place(prefix).values()
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
        items = (item for page in pages for item in page.get("Contents", []))
        return [RemoteFile(f"s3://{bucket}/{item['Key']}", item["Size"], item["ETag"]) for item in items]

    @aws_errors()
    def _delete(self, uris: Sequence[str]) -> None:
        for uri in uris:
            self._client.delete_object(**_place(uri))


def _place(uri: str) -> dict[str, Any]:
    bucket, _, key = uri.removeprefix("s3://").partition("/")
    return {"Bucket": bucket, "Key": key}
