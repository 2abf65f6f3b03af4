"""Improved CHI selection, as printed or with ``--select improved-chi-scaled``."""

from mrclassify.jobs.selection import SelectionJob


class ImprovedChiJob(SelectionJob):
    TITLE = "Improved CHI selection"
    DEFAULTS = {"select": "improved-chi"}


if __name__ == "__main__":
    ImprovedChiJob.run()
