"""Chi-square selection; ``--select chi-f`` weighs it by frequency."""

from mrclassify.jobs.selection import SelectionJob


class ChiSquareJob(SelectionJob):
    TITLE = "Chi-square selection"
    DEFAULTS = {"select": "chi"}


if __name__ == "__main__":
    ChiSquareJob.run()
