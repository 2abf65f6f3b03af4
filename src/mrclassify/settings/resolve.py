"""From what the user asked for to complete settings: method defaults, then the preset, then options."""

import dataclasses
import difflib
import sys
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any

from mrclassify.errors import InputError
from mrclassify.settings.option import check, flag_of
from mrclassify.settings.training import DEFAULT_METHODS, GROUPS, METHOD_DEFAULTS, Kind, Settings, kind_of

PRESETS = ("chi-nb", "improved-chi-knn", "inbcs", "grid-gaussian")

# Giving the first of a pair sets aside a preset's value for the second.
_OVERRIDES = [("features", "total_features"), ("min_score", "total_features"), ("dfrf_theta", "dfrf_keep")]
_EXCLUSIVE = {
    ("features", "total_features"): "the vocabulary's size",
    ("dfrf_keep", "dfrf_theta"): "the noise filter",
}
# Their flags name files, and their fields hold the content, so that a model needs nothing beside it.
_WORD_LISTS = {"user_dictionary", "stop_words"}
_SELECTION_SIZES = {"features", "total_features", "min_score"}


def required_kind(options: Mapping[str, Any], preset: str | None = None) -> Kind | None:
    """The kind of input that the chosen method needs, or None if the input is to choose the method."""
    method = options.get("method") or _read_preset(preset).get("method")
    return kind_of(method) if method in METHOD_DEFAULTS else None


def resolve(options: Mapping[str, Any], preset: str | None = None, kind: str = "text") -> Settings:
    """Options have the names of ``Settings``' fields. Those read from a file may be its path."""
    from_preset = _read_preset(preset)
    method = options.get("method") or from_preset.get("method") or DEFAULT_METHODS[kind]
    check(Settings(method=method))
    usable = option_names(method)
    for name in options.keys() - usable:
        raise InputError(_describe_unusable(name, method))
    for name, overridden in _OVERRIDES:
        if name in options:
            from_preset.pop(overridden, None)
    if "min_score" in options:  # a threshold alone selects every term that passes it
        from_preset["features"] = sys.maxsize
    values = {**METHOD_DEFAULTS[method], **from_preset, **options, "method": method}
    sizes = sorted(_SELECTION_SIZES & options.keys())
    if sizes and values.get("select", "none") == "none":
        if "select" in options:
            raise InputError(f"{flag_of(sizes[0])} does nothing with --select none; drop one of them.")
        values["select"] = "chi"
    for pair, what in _EXCLUSIVE.items():
        if set(pair) <= options.keys():
            raise InputError(f"{' and '.join(map(flag_of, pair))} both set {what}; give one of them.")
    settings = Settings(**{name: _read_value(name, values[name]) for name in usable if name in values})
    check(settings)
    if method in ("nbsvm", "knn") and settings.weighting not in ("log-tfidf", "sublinear-tfidf"):
        raise InputError(
            f"--method {method} needs vectors of unit length: --weighting log-tfidf or sublinear-tfidf."
        )
    return settings


def option_names(method: str) -> list[str]:
    groups = [group for group, (_, methods) in GROUPS.items() if method in methods]
    return [field.name for group in groups for field in dataclasses.fields(group)]


def describe(settings: Settings) -> dict[str, Any]:
    """The settings that apply to the method, as JSON values; a word list appears as its length."""
    described = {name: getattr(settings, name) for name in option_names(settings.method)}
    for name in described.keys() & _WORD_LISTS:
        described[name] = len(described[name])
    return described


def _read_preset(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    if name not in PRESETS:
        raise InputError(f"--preset is {name!r}; choose one of {', '.join(PRESETS)}.")
    values = tomllib.loads(resources.files("mrclassify.conf").joinpath(f"{name}.toml").read_text("utf-8"))
    return {key.replace("-", "_"): value for key, value in values.items()}


def _read_value(name: str, value: Any) -> Any:
    if name not in _WORD_LISTS:
        return tuple(value) if isinstance(value, list) else value
    from mrclassify.inputs import word_lists

    read = word_lists.read_stop_words if name == "stop_words" else word_lists.read_user_dictionary
    paths = value if isinstance(value, list | tuple) else [value]
    return tuple(entry for path in paths if path != "none" for entry in read(str(path)))


def _describe_unusable(name: str, method: str) -> str:
    for group, (_, methods) in GROUPS.items():
        if name in {field.name for field in dataclasses.fields(group)}:
            return f"{flag_of(name)} applies to --method {', '.join(methods)}, not {method}; change one."
    close = difflib.get_close_matches(name, option_names(method), n=1)
    return f"There is no option {name!r}." + (f" Did you mean {close[0]!r}?" if close else "")
