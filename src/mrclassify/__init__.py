"""Text and table classification with MapReduce."""

import importlib
from typing import TYPE_CHECKING, Any

from mrclassify.errors import InputError, JobError

if TYPE_CHECKING:
    from mrclassify.api import Classifier, load
    from mrclassify.estimators import GridGaussianClassifier, TextClassifier

__all__ = ["Classifier", "GridGaussianClassifier", "InputError", "JobError", "TextClassifier", "load"]

# Imported on first use: numba and scikit-learn take seconds, and --help needs neither.
_MODULES = {
    "Classifier": "api",
    "load": "api",
    "GridGaussianClassifier": "estimators",
    "TextClassifier": "estimators",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mrclassify' has no attribute {name!r}")
    return getattr(importlib.import_module(f"mrclassify.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
