"""Testing with a linear model: any naive Bayes variant, or the NB-SVM."""

from mrclassify.jobs.testing import TestingJob


class NbTestingJob(TestingJob):
    """A task holds the model and one batch of rows."""


if __name__ == "__main__":
    NbTestingJob.run()
