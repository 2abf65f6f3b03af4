"""The script that ``spark-submit`` runs for users' own files: mrjob's harness, given the lines' true bytes.

``textFile`` decodes in the JVM, which turns invalid UTF-8 into U+FFFD. Spark SQL's reader does not decode.
"""

import re
from typing import Any


def _undecoded_lines(context: Any, paths: str, use_unicode: bool) -> Any:
    from pyspark.sql import SparkSession

    patterns = re.split(r"(?<!\\),", paths)
    # The recursive look-up also keeps folder names such as day=1 from becoming columns.
    lines = SparkSession(context).read.text(patterns, recursiveFileLookup=True)
    return lines.select(lines.value.cast("binary")).rdd.map(lambda row: bytes(row[0]))


if __name__ == "__main__":
    from mrjob.spark import harness
    from pyspark import SparkContext

    setattr(SparkContext, "textFile", _undecoded_lines)  # noqa: B010  (mypy may or may not see pyspark)
    harness.main()
