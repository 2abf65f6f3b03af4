"""A job that misbehaves as its context's ``act`` says, to test runners with."""

import os
import time
from pathlib import Path

from mrjob.step import MRStep

from mrclassify.errors import InputError
from mrclassify.jobs.base import BlockJob


class AwkwardJob(BlockJob):
    TITLE = "Acting"

    def steps(self):
        return [MRStep(mapper=self.count, reducer=self.add)]

    def count(self, batches):
        return (("rows", len(batch)) for batch in batches)

    def add(self, groups):
        for key, values in groups:
            if self.options is not None:  # not in the driver's rehearsal
                self.act(self.context["act"])
            yield key, sum(values)

    def act(self, act):
        if act == "refuse":
            raise InputError('The label "财经" is wrong.')
        if act == "crash":
            raise KeyError("财经")
        if act == "die":
            os._exit(9)
        if act == "hang":
            Path(self.context["pid_file"]).write_text(str(os.getpid()))
            time.sleep(120)
        if act == "compute":
            end = time.monotonic() + self.context["seconds"]
            while time.monotonic() < end:
                pass


if __name__ == "__main__":
    AwkwardJob.run()
