"""The ways to compile a game. Each has a process, so that a crash is a finding like any other."""

import faulthandler
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import plyforge
from fuzz.comparing import Comparison

_SANITIZE = "-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
BUILDS = {
    "gcc": {"CC": "gcc"},
    "quick": {"CC": "gcc", "PLYFORGE_CFLAGS": "-O0"},
    "portable": {"CC": "gcc", "PLYFORGE_CFLAGS": "-O1", "PLYFORGE_PORTABLE": "1"},
    "clang": {"CC": "clang"},
    "sanitized": {"CC": "gcc", "PLYFORGE_CFLAGS": _SANITIZE, "ASAN_OPTIONS": "detect_leaks=0"},
}
_CPU_SECONDS_A_GAME = 3
_SECONDS_TO_HANG = 400


def _sanitizer():
    asked = ["gcc", "-print-file-name=libasan.so"]
    return subprocess.run(asked, capture_output=True, text=True, check=True).stdout.strip()


def missing(build):
    """What this machine lacks for a build, if anything."""
    if not shutil.which(BUILDS[build]["CC"]):
        return f"{BUILDS[build]['CC']} is not installed"
    if build == "sanitized" and not Path(_sanitizer()).is_absolute():
        return "gcc has no AddressSanitizer here"
    return None


@contextmanager
def judge(build):
    """Gives a function from a game's text to what went wrong, or None, and what was compared."""
    paths = filter(None, (str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")))
    environment = {**os.environ, **BUILDS[build], "PYTHONPATH": os.pathsep.join(paths)}
    if build == "sanitized":
        environment |= {"LD_PRELOAD": _sanitizer(), "PYTHONMALLOC": "malloc"}
    workers = []

    def ask(text):
        if not workers or workers[-1].poll() is not None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            command = [sys.executable, "-m", __name__]
            workers.append(subprocess.Popen(command, env=environment, text=True, **pipes))
        worker, logged = workers[-1], log.seek(0, os.SEEK_END)
        print(json.dumps(text), file=worker.stdin, flush=True)
        if answer := worker.stdout.readline():
            problem, counts = json.loads(answer)
            return problem, Counter(counts)
        status = worker.wait()
        log.seek(logged)
        return f"the process ended with {status}\n{log.read(4000).decode()}", Counter()

    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile() as log:
        environment["PLYFORGE_CACHE"] = cache
        try:
            yield ask
        finally:
            for worker in workers:
                with worker:
                    worker.kill()


class _TooSlow(BaseException):
    pass


def _interrupt(*_):
    raise _TooSlow


def _compare(text):
    comparison, problem = Comparison(text), None
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS_A_GAME)
        try:
            comparison.run()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _TooSlow:
        comparison.counts["cut short"] += 1
    except plyforge.SourceError as error:
        comparison.counts[f"refused: {error.diagnostics[0].message[:50]}"] += 1
    except Exception as error:
        problem = f"{type(error).__name__}: {str(error)[:1500]}\n{traceback.format_exc(-3)[:1500]}"
    return problem, comparison.counts


if __name__ == "__main__":
    # The compiler need not run under the sanitizer.
    os.environ.pop("LD_PRELOAD", None)
    faulthandler.enable()
    signal.signal(signal.SIGVTALRM, _interrupt)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(_SECONDS_TO_HANG, exit=True)
        print(json.dumps(_compare(json.loads(line))), flush=True)
        faulthandler.cancel_dump_traceback_later()
