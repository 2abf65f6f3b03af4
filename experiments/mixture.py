"""The grid paper's artificial data: 900 Gaussians over three attributes, a third of them in each class.

    python -m experiments.mixture FOLDER --train-rows 450000 --test-rows 50000

The paper gives no spread; ours is set so that the true densities classify about 95% of the rows rightly.
"""

import argparse
from pathlib import Path

import numpy as np

from mrclassify.arrays import Float64s, Int64s

ATTRIBUTES = ("x", "y", "z")
CLASSES = ("a", "b", "c")
_SIDE = 100.0
_SPREAD = 1.6
_BATCH = 1 << 18


class Mixture:
    """Centres are uniform in a cube; each Gaussian has its own axes, and deviations of 0.5 to 1.5 spreads."""

    def __init__(self, gaussians: int = 900, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.means = random.uniform(0, _SIDE, (gaussians, 3))
        rotations = np.linalg.qr(random.normal(size=(gaussians, 3, 3)))[0]
        self.factors = rotations * _SPREAD * random.uniform(0.5, 1.5, (gaussians, 1, 3))
        self.class_ids = np.arange(gaussians) % len(CLASSES)

    def draw(self, rows: int, random: np.random.Generator) -> tuple[Float64s, Int64s]:
        """Values to four decimals and their classes, shuffled; every Gaussian gives the same number."""
        sources = random.permutation(rows) % len(self.means)
        noise = np.einsum("nij,nj->ni", self.factors[sources], random.normal(size=(rows, 3)))
        return (self.means[sources] + noise).round(4), self.class_ids[sources]

    def classify(self, values: Float64s) -> Int64s:
        """The class of highest true density: on average, no classifier does better."""
        precisions = np.linalg.inv(self.factors @ self.factors.transpose(0, 2, 1))
        linear = np.einsum("gij,gj->gi", precisions, self.means)
        constants = -0.5 * (linear * self.means).sum(axis=1) - np.linalg.slogdet(self.factors)[1]
        coefficients = np.column_stack([-0.5 * precisions.reshape(-1, 9), linear, constants]).T
        membership = np.eye(len(CLASSES), dtype=np.float32)[self.class_ids]
        found = []
        for batch in np.array_split(values, len(values) // 256 + 1):
            products = (batch[:, :, None] * batch[:, None, :]).reshape(-1, 9)
            logs = np.column_stack([products, batch, np.ones(len(batch))]) @ coefficients
            found.append((np.exp(np.maximum(logs.astype(np.float32), -80)) @ membership).argmax(axis=1))
        return np.concatenate(found)


def write_csv(path: Path, mixture: Mixture, rows: int, seed: int, judged: bool = False) -> float:
    """Returns the true densities' accuracy on the rows, if ``judged``."""
    import pyarrow as pa
    from pyarrow import csv

    random, right = np.random.default_rng(seed), 0
    step = _BATCH // len(mixture.means) * len(mixture.means)
    with open(path, "wb") as stream:
        stream.write(",".join(["label", *ATTRIBUTES]).encode() + b"\n")
        for start in range(0, rows, step):
            values, class_ids = mixture.draw(min(step, rows - start), random)
            table = pa.table([pa.array(CLASSES).take(class_ids), *values.T], ["label", *ATTRIBUTES])
            csv.write_csv(table, stream, csv.WriteOptions(include_header=False, quoting_style="none"))
            right += int((mixture.classify(values) == class_ids).sum()) if judged else 0
    return right / rows


def main() -> None:
    parser = argparse.ArgumentParser(description="Write train.csv and test.csv of the grid paper's mixture.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--train-rows", type=int, default=450_000)
    parser.add_argument("--test-rows", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    mixture = Mixture(seed=arguments.seed)
    write_csv(arguments.folder / "train.csv", mixture, arguments.train_rows, arguments.seed + 1)
    best = write_csv(arguments.folder / "test.csv", mixture, arguments.test_rows, arguments.seed + 2, True)
    print(f"The true densities score {best:.4f} on {arguments.folder / 'test.csv'}.")


if __name__ == "__main__":
    main()
