"""Runs the benchmarks, and prints each figure beside its target.

cd tests && python -m benchmarks [--quick | --long] [TOPIC ...]
"""

import argparse
import importlib
from pathlib import Path

TOPICS = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "common"
)


def line(row):
    bound = "" if row.target is None else f"{'≤' if row.at_most else '≥'} {row.target:,g}"
    verdict = {None: "", True: "met", False: "**missed**"}[row.met]
    figure = f"{row.measured:,.0f}" if abs(row.measured) >= 100 else f"{row.measured:.3g}"
    return f"| {row.name} | {figure} {row.unit} | {bound} | {verdict} | {row.detail} |"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--quick", action="store_true", help="smaller samples")
    length.add_argument("--long", action="store_true", help="only the runs that take minutes")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")
    print("| what | measured | target | | detail |\n| --- | --- | --- | --- | --- |")
    for topic in arguments.topics or TOPICS:
        module = importlib.import_module(f"benchmarks.{topic}")
        if arguments.long:
            rows = getattr(module, "measure_long", tuple)()
        else:
            rows = module.measure(arguments.quick) if hasattr(module, "measure") else ()
        for row in rows:
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
