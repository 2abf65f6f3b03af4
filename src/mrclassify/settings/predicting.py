"""What to report for each classified row."""

from mrclassify.records import record
from mrclassify.settings.option import option


@record
class PredictionOptions:
    top: int = option(1, "give the K most probable labels", between=(1, float("inf")), metavar="K")
    all_probabilities: bool = option(False, "add every class's probability")
    min_probability: float = option(
        0.0,
        "abstain (an empty label) below this probability, or with no known term",
        between=(0, 1),
        metavar="P",
    )
    mark_unknown: bool = option(False, "add the column 'evidence': 'none' where no term of the row is known")
    class_prior: str | None = option(
        None, "expected shares of the classes: uniform, documents, or A=3,B=1", metavar="PRIOR"
    )
