"""A long run of the fuzzers, which saves what fails and prints what was tried."""

import argparse
import itertools
import time
from collections import Counter
from pathlib import Path

from fuzz.builds import BUILDS, judge, missing
from fuzz.games import games
from fuzz.readers import READERS
from fuzz.sampling import examples
from fuzz.shrinking import shrink

_GAMES_A_BATCH = 8


def play_batch(build, number):
    with judge(build) as ask:
        for text in examples(games, _GAMES_A_BATCH, number):
            yield text, *ask(text)


def read_batch(name, number):
    reader = READERS[name]
    for case in examples(reader.inputs, reader.batch, number):
        yield case if isinstance(case, str) else repr(case), *reader.attempt(case)


def run(targets, minutes, first_seed, folder):
    totals, end = {target: Counter() for target in targets}, time.monotonic() + 60 * minutes
    for number, target in enumerate(itertools.cycle(targets), first_seed):
        batch = (play_batch if target in BUILDS else read_batch)(target, number)
        for place, (text, problem, counts) in enumerate(batch):
            totals[target] += counts + Counter(tried=1, failed=bool(problem))
            if problem:
                folder.mkdir(exist_ok=True)
                path = folder / f"{target}-{number}-{place}.ply"
                path.write_text(text, "utf-8", "backslashreplace")
                path.with_suffix(".txt").write_text(problem, "utf-8", "backslashreplace")
                print(f"{path}: {problem.splitlines()[0][:200]!a}", flush=True)
        if time.monotonic() > end:
            break
    for target, counts in totals.items():
        print(f"{target}: {dict(counts.most_common())}")
    return sum(counts["failed"] for counts in totals.values())


def cut_down(path, build):
    with judge(build) as ask:
        text = path.read_text("utf-8")
        if problem := ask(text)[0]:
            kind = problem.split()[:2]
            text = shrink(text, lambda smaller: (ask(smaller)[0] or "").split()[:2] == kind)
            print(text, ask(text)[0], sep="\n")
    return bool(problem)


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of: {', '.join([*BUILDS, *READERS])}")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--failures", type=Path, default=Path("fuzz-failures"))
    parser.add_argument("--shrink", type=Path, help="cut this failing game down instead")
    options = parser.parse_args()
    targets = options.targets or [*(build for build in BUILDS if not missing(build)), *READERS]
    if options.shrink:
        return cut_down(options.shrink, targets[0])
    return bool(run(targets, options.minutes, options.seed, options.failures))


if __name__ == "__main__":
    raise SystemExit(main())
