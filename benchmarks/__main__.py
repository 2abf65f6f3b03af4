"""Run benchmark suites; print each as a Markdown table and keep it under the output folder."""

import argparse
import json
from pathlib import Path

from benchmarks import against_peers, every_command, on_its_own
from benchmarks.workspace import Workspace

SUITES = {
    suite.__name__.replace("_", "-"): suite
    for suite in (
        against_peers.accuracy,
        against_peers.text,
        against_peers.neighbours,
        on_its_own.latency,
        on_its_own.scaling,
        on_its_own.memory,
        every_command.commands,
        every_command.table_commands,
        against_peers.large_text,
    )
}


def main() -> None:
    listing = "\n".join(f"  {name:<16}{suite.__doc__}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        epilog=f"suites:\n{listing}",
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/train.tsv.gz and test.tsv.gz")
    parser.add_argument("--output", type=Path, default=Path("results"))
    parser.add_argument(
        "--scratch", type=Path, default=Path("build/bench"), help="for made inputs: about 10 GB"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - SUITES.keys():
        parser.error(f"no suite is called {min(unknown)}")
    for folder in (arguments.output, arguments.scratch):
        folder.mkdir(parents=True, exist_ok=True)

    for name in arguments.suites or SUITES:
        print(f"\n{SUITES[name].__doc__}\n", flush=True)
        rows = []
        for row in SUITES[name](Workspace(arguments.data, arguments.scratch)):
            for cells in (row, ["---"] * len(row), row.values()) if not rows else (row.values(),):
                print("|", " | ".join(map(str, cells)), "|", flush=True)
            rows.append(row)
        (arguments.output / f"bench-{name}.json").write_text(json.dumps(rows, indent=1))

    saved = [arguments.output / f"bench-{name}.json" for name in ("text", "large-text", "neighbours")]
    if compared := [row for path in saved if path.exists() for row in json.loads(path.read_text())]:
        from benchmarks.chart import draw_speed_ups  # last: a child's peak memory starts from this process's

        draw_speed_ups(compared, arguments.output / "speed.png")


main()
