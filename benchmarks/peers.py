"""The peers, from raw files to test accuracy: ``python -m benchmarks.peers NAME TRAIN TEST [--chinese]``.

Each imports only what it needs, uses every core where it can, and prints one JSON object.
"""

import gzip
import json
import multiprocessing
import os
import re
import sys
import tempfile
from collections.abc import Callable
from typing import Any

Corpus = tuple[list[str], list[str]]  # labels, texts
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def read_corpus(path: str, chinese: bool) -> Corpus:
    """Chinese comes back segmented, with spaces between the words."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8", newline="\n") as lines:
        rows = [line.rstrip("\n").split("\t", 1) for line in lines]
    labels, texts = [row[0] for row in rows], [row[1] for row in rows]
    if chinese:
        _segment("分词")  # loads the dictionary once, before forking
        with multiprocessing.Pool(CORES) as pool:
            texts = pool.map(_segment, texts, chunksize=200)
    return labels, texts


def _segment(text: str) -> str:
    import rjieba

    return " ".join(rjieba.cut(text))


def _tfidf_peer(make_classifier: Callable[[], Any]) -> Callable[[str, str, bool], float]:
    def peer(train: str, test: str, chinese: bool) -> float:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline

        words = r"\w+" if chinese else r"\w\w+"  # many Chinese words are one character
        pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, token_pattern=words), make_classifier())
        pipeline.fit(*reversed(read_corpus(train, chinese)))
        return pipeline.score(*reversed(read_corpus(test, chinese)))

    return peer


@_tfidf_peer
def linear_svc() -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC()


@_tfidf_peer
def complement_nb() -> Any:
    from sklearn.naive_bayes import ComplementNB

    return ComplementNB()


@_tfidf_peer
def cosine_knn() -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(20, metric="cosine", n_jobs=-1)


def fasttext(train: str, test: str, chinese: bool) -> float:
    import fasttext

    punctuation = re.compile(r"\W+")
    with tempfile.TemporaryDirectory() as folder:
        for name, path in (("train", train), ("test", test)):
            with open(f"{folder}/{name}", "w", encoding="utf-8") as stream:
                for label, text in zip(*read_corpus(path, chinese), strict=True):
                    stream.write(f"__label__{label} {punctuation.sub(' ', text.lower())}\n")
        # The learning rate of its tutorial: at the default, 25 epochs leave it far from converged.
        model = fasttext.train_supervised(f"{folder}/train", epoch=25, lr=1.0, thread=CORES, verbose=0)
        return model.test(f"{folder}/test")[1]


def spark_nb(train: str, test: str, chinese: bool) -> float:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import NaiveBayes
    from pyspark.ml.feature import IDF, CountVectorizer, RegexTokenizer, StringIndexer
    from pyspark.sql import SparkSession, functions

    with tempfile.TemporaryDirectory() as folder:
        paths = [train, test]
        if chinese:
            for index, path in enumerate(paths):
                paths[index] = f"{folder}/{index}.tsv"
                with open(paths[index], "w", encoding="utf-8") as stream:
                    stream.writelines(map("{}\t{}\n".format, *read_corpus(path, chinese)))
        options = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "ui.enabled": "false"}
        options |= {"driver.memory": "8g", "sql.shuffle.partitions": str(2 * (CORES or 1))}
        spark = SparkSession.builder.config(map={f"spark.{name}": value for name, value in options.items()})
        session = spark.master("local[*]").getOrCreate()
        words = RegexTokenizer(inputCol="text", outputCol="words", pattern=r"[^\p{L}\p{N}]+")

        def tokenized(path: str) -> Any:
            lines = session.read.text(path)
            if lines.rdd.getNumPartitions() < (CORES or 1):  # a .gz file is one split
                lines = lines.repartition(CORES)
            fields = functions.split("value", "\t", 2)
            return words.transform(lines.select(fields[0].alias("name"), fields[1].alias("text"))).drop(
                "text"
            )

        stages = [
            StringIndexer(inputCol="name", outputCol="label"),
            CountVectorizer(inputCol="words", outputCol="counts"),
            IDF(inputCol="counts", outputCol="features"),
            NaiveBayes(),
        ]
        predicted = Pipeline(stages=stages).fit(tokenized(paths[0]).cache()).transform(tokenized(paths[1]))
        right = (predicted["label"] == predicted["prediction"]).cast("double")
        accuracy = predicted.select(functions.avg(right)).first()[0]
        session.stop()
        return accuracy


def tree_knn(train: str, test: str, standardise: bool) -> float:
    import numpy as np
    from pyarrow import compute, csv
    from sklearn.neighbors import KNeighborsClassifier

    def read_table(path: str) -> tuple[np.ndarray, Any]:
        table = csv.read_csv(path)
        return np.column_stack([column.to_numpy() for column in table.columns[1:]]).astype(float), table[0]

    (values, labels), (test_values, test_labels) = read_table(train), read_table(test)
    if standardise:
        mean, deviation = values.mean(axis=0), values.std(axis=0)
        values, test_values = (values - mean) / deviation, (test_values - mean) / deviation
    names = labels.unique()
    codes, test_codes = (compute.index_in(each, names).to_numpy() for each in (labels, test_labels))
    return (
        KNeighborsClassifier(5, algorithm="kd_tree", n_jobs=-1)
        .fit(values, codes)
        .score(test_values, test_codes)
    )


PEERS = {
    "linear-svc": linear_svc,
    "complement-nb": complement_nb,
    "cosine-knn": cosine_knn,
    "fasttext": fasttext,
    "spark-nb": spark_nb,
    "tree-knn": lambda train, test, _: tree_knn(train, test, standardise=False),
    "standardised-knn": lambda train, test, _: tree_knn(train, test, standardise=True),
}

if __name__ == "__main__":
    print(json.dumps({"accuracy": PEERS[sys.argv[1]](sys.argv[2], sys.argv[3], "--chinese" in sys.argv)}))
