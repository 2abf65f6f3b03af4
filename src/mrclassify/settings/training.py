"""Everything that decides a model, and each method's defaults."""

from dataclasses import dataclass
from typing import Any, Literal

from mrclassify.records import record
from mrclassify.settings.grid import GridSettings
from mrclassify.settings.option import option
from mrclassify.settings.text import (
    BayesSettings,
    InbcsSettings,
    KnnSettings,
    SvmSettings,
    VocabularySettings,
)
from mrclassify.settings.tokenizer import TokenizerSettings

Kind = Literal["text", "numbers"]

# A field's own default is what a saved model that lacks the field means, so it never changes. These may.
METHOD_DEFAULTS: dict[str, dict[str, Any]] = {
    "nbsvm": {"weighting": "sublinear-tfidf", "lead_words": 30, "lead_characters": 160, "max_terms": 2**20},
    "nb": {},
    "complement-nb": {"weighting": "log-tfidf", "smoothing": 0.3, "prior": "uniform"},
    "inbcs": {"weighting": "log-tfidf", "smoothing": 0.01, "prior": "words"},
    "knn": {"weighting": "log-tfidf", "select": "improved-chi-scaled"},
    "grid-gaussian": {},
}
DEFAULT_METHODS = {"text": "nbsvm", "numbers": "grid-gaussian"}
BAYES_METHODS = ("nb", "complement-nb", "inbcs")
TEXT_METHODS = ("nbsvm", *BAYES_METHODS, "knn")


@dataclass(frozen=True)
class MethodSettings:
    method: str = option(
        "nbsvm", "default: nbsvm for text, grid-gaussian for numbers", choices=tuple(METHOD_DEFAULTS)
    )
    calibrate: bool = option(True, "fit probabilities on held-back training rows (default)")


# Each group of options: its title in --help, and the methods that it applies to.
GROUPS: dict[type, tuple[str, tuple[str, ...]]] = {
    MethodSettings: ("method", tuple(METHOD_DEFAULTS)),
    TokenizerSettings: ("tokenizer", TEXT_METHODS),
    VocabularySettings: ("vocabulary and weights", TEXT_METHODS),
    SvmSettings: ("nbsvm", ("nbsvm",)),
    BayesSettings: ("naive Bayes", BAYES_METHODS),
    InbcsSettings: ("inbcs", ("inbcs",)),
    KnnSettings: ("knn", ("knn",)),
    GridSettings: ("grid-gaussian", ("grid-gaussian",)),
}


@record
class Settings(
    GridSettings,
    KnnSettings,
    InbcsSettings,
    BayesSettings,
    SvmSettings,
    VocabularySettings,
    TokenizerSettings,
    MethodSettings,
):
    @property
    def kind(self) -> Kind:
        return kind_of(self.method)

    @property
    def holds_back(self) -> bool:
        return self.calibrate or self.sweep_alpha


def kind_of(method: str) -> Kind:
    return "text" if method in TEXT_METHODS else "numbers"
