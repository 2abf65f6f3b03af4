"""scikit-learn estimators, which train through the same jobs as the command line."""

import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mrclassify.api import Classifier
from mrclassify.arrays import Float64s
from mrclassify.errors import InputError
from mrclassify.inputs.objects import column_names, text_batches
from mrclassify.inputs.source import MemorySource
from mrclassify.rows import Labels, Rows
from mrclassify.settings.option import check
from mrclassify.settings.predicting import PredictionOptions
from mrclassify.settings.resolve import option_names, required_kind, resolve
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import TEXT_METHODS
from mrclassify.strings import Strings

_RUNNING = {field.name: field.default for field in dataclasses.fields(RunOptions)}


def _initializer(options: Iterable[str]) -> Callable[..., None]:
    """An ``__init__`` with a keyword for each option, since scikit-learn reads the signature."""
    names = list(dict.fromkeys([*options, "preset", "class_prior", *_RUNNING]))
    keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names]
    signature = inspect.Signature([inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *keywords])

    def __init__(self: Any, **parameters: Any) -> None:
        signature.bind(self, **parameters)
        for name in names:
            setattr(self, name, parameters.get(name))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


class _Estimator(ClassifierMixin, BaseEstimator):
    class_prior: str | None

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable label."""
        rows = self._checked(X)
        return self.classifier_.predict(rows, self.class_prior)

    def predict_proba(self, X: Any) -> Float64s:
        """Rows by classes, in the order of ``classes_``."""
        rows = self._checked(X)
        return self.classifier_.predict_proba(rows, self.class_prior)

    def explain(self, X: Any, parts: int = 10) -> list[dict[str, Any]]:
        """See ``Classifier.explain``."""
        rows = self._checked(X)
        return self.classifier_.explain(rows, parts, self.class_prior)

    def save(self, path: str | Path) -> None:
        """Write the model file that ``mrclassify.load`` and the command line read."""
        check_is_fitted(self)
        self.classifier_.save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classifier_")

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return X

    def _fit(self, rows: Rows, y: Any, attributes: list[str] | None = None) -> Self:
        from mrclassify.pipelines.training import train
        from mrclassify.runners.choose import open_runner

        labels, label_type = _labels(y, len(rows))
        source = MemorySource(dataclasses.replace(rows, labels=labels), attributes)
        options = {name: _plain(value) for name, value in self.get_params().items() if value is not None}
        running = RunOptions(
            **{name: _running(name, options.pop(name)) for name in _RUNNING if name in options}
        )
        preset, class_prior = options.pop("preset", None), options.pop("class_prior", None)
        check(PredictionOptions(class_prior=class_prior))
        if required_kind(options, preset) not in (None, source.kind):
            raise InputError(
                f"{options.get('method') or preset!r} is not for {source.kind}. "
                "TextClassifier takes text, and GridGaussianClassifier numbers."
            )
        settings = resolve(options, preset, source.kind)
        with open_runner(running) as runner:
            model = train(source, settings, runner).model
        if class_prior is not None:
            model.parse_prior(class_prior)
        self.classifier_ = Classifier(dataclasses.replace(model, label_type=label_type), running.workers)
        self.classes_ = self.classifier_.classes_
        return self


class TextClassifier(_Estimator):
    """Classifies raw Chinese and English text.

    Each parameter is the flag of that name in ``mrclassify train --help``, with ``_`` for ``-``, and
    ``class_prior`` is that of ``predict``. None leaves it to the preset or the method.

    >>> TextClassifier(method="nb").fit(["a goal", "a loan"], ["sport", "money"]).predict(["goal"]).tolist()
    ['sport']
    """

    __init__ = _initializer(name for method in TEXT_METHODS for name in option_names(method))

    def fit(self, X: Any, y: Any) -> Self:
        """``X`` is a list, array, Series or one-column DataFrame of strings."""
        parts = [batch.texts for batch in text_batches(X, sys.maxsize) if batch.texts is not None]
        texts = Strings.concatenate(parts or [Strings.of([])])
        del parts
        return self._fit(Rows(texts), y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags


class GridGaussianClassifier(_Estimator):
    """Classifies rows of numbers by the grid-Gaussian method. NaN is a missing value.

    Each parameter is the flag of that name in ``mrclassify train --help``, with ``_`` for ``-``, and
    ``class_prior`` is that of ``predict``. None leaves it to the preset or the method.
    """

    __init__ = _initializer(name for name in option_names("grid-gaussian") if name != "method")

    def fit(self, X: Any, y: Any) -> Self:
        """``X`` is a list of rows, an array or a DataFrame, whose column names the model keeps."""
        values = validate_data(
            self, X, dtype=np.float64, order="C", ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        return self._fit(Rows(values=values), y, list(getattr(self, "feature_names_in_", [])))

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if hasattr(self, "feature_names_in_") and column_names(X):
            return X  # matched by name, in any order
        return validate_data(self, X, reset=False, ensure_all_finite="allow-nan")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _labels(y: Any, rows: int) -> tuple[Labels, str]:
    """The labels as strings, and the name of their type."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None. Give each row's label.")
    # numpy would make a NaN in a list of strings "nan", and scikit-learn pandas' nullable integers floats.
    array = np.asarray(y, object if isinstance(y, list | tuple) else None)
    column = column_or_1d(array, warn=True) if rows else array
    if len(column) != rows:
        raise InputError(f"X has {rows:,} rows and y has {len(column):,}. Give one label for each row.")
    try:
        encoded = pa.array(column, from_pandas=True).dictionary_encode()
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"Unknown label type: {error}. Give labels of one type.") from None
    values = encoded.dictionary.to_pylist()
    if encoded.null_count or any(not str(value).strip() for value in values):
        raise InputError("y has a blank, None or NaN label. Label those rows or remove them.")
    kind = type(values[0]) if values else str
    if kind not in (str, int, bool, float) or (kind is float and not all(map(float.is_integer, values))):
        found = "continuous" if kind is float else kind.__name__
        raise InputError(f"Unknown label type: {found}. Give strings, whole numbers or booleans.")
    names = Labels.of(str(value + 0.0 if kind is float else value) for value in values)  # -0.0 is 0.0
    return names.take(encoded.indices.to_numpy()), kind.__name__


def _plain(value: Any) -> Any:
    """Parameter grids often hold numpy's scalars and arrays."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _running(name: str, value: Any) -> Any:
    if _RUNNING[name] != ():
        return str(value) if isinstance(value, Path) else value
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))
