"""Selection by information gain."""

from mrclassify.jobs.selection import SelectionJob


class InformationGainJob(SelectionJob):
    TITLE = "Information gain selection"
    DEFAULTS = {"select": "ig"}


if __name__ == "__main__":
    InformationGainJob.run()
