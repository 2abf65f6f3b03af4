"""One file, or one folder of documents, with its layout settled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from mrclassify.errors import InputError
from mrclassify.inputs.convert import Parsed
from mrclassify.inputs.layout import Expectation, Layout, comma_separated
from mrclassify.settings.reading import ReadingOptions

Task = Callable[[], Parsed]


@dataclass
class Part:
    layout: Layout
    tasks: Callable[[int], Iterator[Task]]  # given the bytes that a batch should have
    in_place: bool = False  # whether cluster tasks can read it where it is


def base_layout(form: str, options: ReadingOptions, expect: Expectation) -> Layout:
    return Layout(
        form,
        labelled=expect.labelled,
        encoding=options.encoding,
        encoding_errors=options.encoding_errors,
        classes=list(options.classes),
    )


def refuse_columns(file: str, form: str, options: ReadingOptions) -> None:
    if options.label_column or options.names_columns:
        raise InputError(
            f"{file}: {form} has no columns to choose. Leave those options out, or check --format."
        )


def no_rows(options: ReadingOptions, expect: Expectation) -> Part:
    """What a model is given when its input is empty."""
    kept = [f"column_{name}" if name.isdecimal() else name for name in comma_separated(options.keep_columns)]
    layout = Layout("empty", expect.kind or "text", False, attributes=list(expect.attributes or ()))
    return Part(replace(layout, names=kept, kept=list(range(len(kept))), id=len(kept)), lambda size: iter(()))
