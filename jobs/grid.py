"""What the grid's training jobs share."""

from collections.abc import Iterator, Sequence
from typing import Any

from mrclassify.column_names import numbered_attributes
from mrclassify.errors import InputError
from mrclassify.formulas.grid_choice import draft_ballot, single_pass_ballot
from mrclassify.jobs.base import BlockJob
from mrclassify.rows import Rows
from mrclassify.stats.cells import check_attributes
from mrclassify.stats.grid_counts import GridPlan
from mrclassify.stats.survey import Survey


class GridJob(BlockJob):
    DEFAULTS = {"method": "grid-gaussian"}


class PlannedJob(GridJob):
    """The context holds the ``plan``. Run alone, the job draws it up from its flags and the survey."""

    SIDE_INPUTS = {"survey": "the output of grid_ranges_job"}

    @property
    def plan(self) -> GridPlan:
        return self.context["plan"]

    def fitting(self, batches: Iterator[Rows]) -> Iterator[Rows]:
        for rows in filter(len, batches):
            check_attributes(rows, self.plan.grids[0].width)
            yield rows

    def context_from_flags(self) -> dict[str, Any]:
        context = super().context_from_flags()
        settings = context["settings"]
        if self.options.survey:
            survey = Survey.merge(self.side_records("survey", Survey))
            ballot = draft_ballot(survey, numbered_attributes(len(survey.lows)), settings)
        else:
            given = single_pass_ballot(_numbered([*settings.ranges, *settings.edges]), settings)
            if given is None:
                raise InputError(
                    "This job needs --survey FILE, the output of grid_ranges_job; or, for a single pass, "
                    "--components 1, --resolution, and --ranges N=LOW:HIGH for each attribute N from 1."
                )
            ballot = given
        return {**context, "plan": ballot.plan}


def _numbered(items: Sequence[str]) -> list[str]:
    """As many attributes as the items name. Tasks check that against the rows."""
    return numbered_attributes(len({item.rpartition("=")[0] for item in items}) or 1)
