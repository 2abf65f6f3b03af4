"""Testing with a grid model: Bayesian inference over the cells near each row."""

from mrclassify.jobs.testing import TestingJob


class GridTestingJob(TestingJob):
    """A task holds the model and one batch of rows."""


if __name__ == "__main__":
    GridTestingJob.run()
