"""Testing with exact nearest neighbours."""

from mrclassify.jobs.testing import TestingJob


class KnnTestingJob(TestingJob):
    """A task holds one batch of queries with their best k, and streams the model's shards past them."""

    TITLE = "Finding neighbours"


if __name__ == "__main__":
    KnnTestingJob.run()
