"""Options of the text methods, beyond the tokenizer's."""

from dataclasses import dataclass
from math import inf

from mrclassify.settings.option import option

SELECTORS = ("chi", "improved-chi", "improved-chi-scaled", "chi-f", "ig", "none")
WEIGHTINGS = ("counts", "tfidf", "log-tfidf", "sublinear-tfidf")


@dataclass(frozen=True)
class VocabularySettings:
    select: str = option("none", "how terms are ranked for selection", choices=SELECTORS)
    features: int = option(1000, "terms to select for each class", between=(1, inf), metavar="K")
    total_features: int | None = option(None, "terms to select in all", between=(1, inf), metavar="K")
    min_score: float | None = option(None, "select only terms that score above this", metavar="S")
    min_df: int = option(1, "drop terms found in fewer documents", between=(1, inf), metavar="N")
    max_df: float = option(
        1.0, "drop terms found in a larger share of documents", between=(0, 1), metavar="F"
    )
    dfrf_keep: float | None = option(
        None, "apply the DFRF noise filter, set to keep this share of terms", between=(0, 1), metavar="F"
    )
    dfrf_theta: float | None = option(None, "apply the DFRF noise filter at this threshold", metavar="T")
    max_terms: int = option(
        2**23, "cap on the vocabulary, best terms first", between=(1000, inf), metavar="N"
    )
    term_shards: int = option(64, "parts in which the vocabulary is merged", between=(1, 65_536), metavar="N")
    weighting: str = option("counts", "how counts become weights", choices=WEIGHTINGS)
    flush_mb: float = option(64.0, "size at which a mapper emits its counts", between=(0, inf), metavar="MB")
    flush_forecast: str = option(
        "none", "flush ahead of that size, by this forecast", choices=("none", "linear", "triple-exponential")
    )

    @property
    def filters_noise(self) -> bool:
        return self.dfrf_keep is not None or self.dfrf_theta is not None


@dataclass(frozen=True)
class BayesSettings:
    smoothing: float = option(1.0, "added to every class sum", between=(1e-12, inf), metavar="S")
    prior: str = option("documents", "each class's prior share", choices=("documents", "words", "uniform"))
    weigh_queries: bool = option(True, "weigh documents to classify as in training, not by raw counts")


@dataclass(frozen=True)
class InbcsSettings:
    alpha: float = option(0.9, "exponent of the within-class likelihood", between=(0, 1), metavar="A")
    sweep_alpha: bool = option(False, "choose alpha from 0, 0.1, ... 1 on held-back training rows")
    class_vocabulary: bool = option(False, "smooth over each class's own vocabulary, as printed")


@dataclass(frozen=True)
class SvmSettings:
    cost: float = option(1.0, "the SVM's C: higher fits the training rows closer", between=(1e-6, 1e6))
    svm_shards: int | None = option(
        None, "document shards fitted in turn (default: as few as fit memory)", between=(1, 1000), metavar="N"
    )


@dataclass(frozen=True)
class KnnSettings:
    neighbours: int = option(20, "neighbours that vote", between=(1, 1000), metavar="K")
    vote: str = option("similarity", "what a neighbour's vote weighs", choices=("similarity", "count"))
    query_terms: int | None = option(
        None, "cut a document to classify to its N most frequent terms", between=(1, inf), metavar="N"
    )
    knn_shards: int | None = option(
        None, "shards of stored vectors (default: by their size)", between=(1, 1_000_000), metavar="N"
    )
