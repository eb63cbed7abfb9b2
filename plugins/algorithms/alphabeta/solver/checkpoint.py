"""A solve in a file.

The file is a zip archive. `solve.json` has the rules, the position, what is proved and the open
jobs, with moves as a user sees them. `table.bin` has the table's costliest entries, and
`weights.bin` the learnt values. Those depend on the compiler, so they are used only under the same
`Engine.signature`; without them, a solve repeats more of its work.
"""

from __future__ import annotations

import json
import logging
import math
import os
import pathlib
import time
from collections.abc import Iterator
from typing import Any

import attrs

from plyforge import PlyforgeError, Recipe, Result, State
from plyforge.plugins.algorithms.alphabeta.solver.engine import Engine
from plyforge.plugins.algorithms.alphabeta.solver.jobs import Job, Level, Progress, Question
from plyforge.plugins.algorithms.alphabeta.solver.ordering import USUAL, Ordering, Term
from plyforge.toolkit.files import check_writable, replacing

FORMAT, VERSION = "plyforge-checkpoint", 1
_KEPT_NODES = 64  # An entry that cost less is not written.
_LEAST_SECONDS = 0.25
_NUMBERS = ("lower", "upper", "stride", "quick_plies", "thread_nodes", "tuned_at")

_log = logging.getLogger("plyforge")


class Checkpoint:
    def __init__(self, name: str, engine: Engine) -> None:
        if not name.strip():
            raise PlyforgeError("give the checkpoint a file's name")
        # The file that a link points at is replaced, and not the link.
        self._path = pathlib.Path(name).expanduser()
        self._path = self._path.resolve() if self._path.is_symlink() else self._path
        self._engine, self._state = engine, engine.task.state
        self._earlier_nodes = 0
        self._opened = time.monotonic()
        self._due = self._opened + _LEAST_SECONDS
        self._notes: list[str] = []
        self._failure: str | None = None
        check_writable(self._path)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def noted(self, result: Result) -> Result:
        notes = [*self._notes, *([self._failure] if self._failure else [])]
        if not (result.exact or self._failure):
            notes.append(f"The work is kept in {self._path}; solve again with it to go on.")
        details = {**result.details, "total_nodes": self._earlier_nodes + result.nodes}
        return attrs.evolve(result, notes=(*result.notes, *notes), details=details)

    def save(self, known: Progress) -> None:
        """If this fails, as on a full disk, the last file stands and the solve goes on."""
        import zipfile

        began = time.monotonic()
        try:
            with replacing(self._path) as file:
                with zipfile.ZipFile(file, "w") as archive:
                    ordering, packed, image_levels = self._engine.advice
                    step, weights = packed or (None, b"")
                    advice = {
                        "ordering": attrs.asdict(ordering),
                        "weight_step": step,
                        "image_levels": image_levels,
                    }
                    archive.writestr("solve.json", json.dumps(self._written(known) | advice))
                    archive.writestr("weights.bin", weights)
                    archive.writestr("table.bin", self._engine.entries(_KEPT_NODES))
                file.flush()
                os.fsync(file.fileno())
            self._failure = None
        except PlyforgeError as error:
            if not self._failure:
                _log.warning("plyforge: %s; the solve goes on, and will try again", error)
            self._failure = f"The latest work is not kept: {error}."
        now = time.monotonic()
        # Young's interval, which weighs writes against the work that one kill so far would lose.
        self._due = now + max(_LEAST_SECONDS, math.sqrt(2 * (now - began) * (now - self._opened)))

    def _written(self, known: Progress) -> dict[str, Any]:
        state, engine = self._state, self._engine
        texts = dict(zip(state.codes, state.moves, strict=True))
        return {
            "format": FORMAT,
            "version": VERSION,
            "recipe": attrs.asdict(state.game.recipe),
            "position": state.position,
            "levels": list(engine.levels.items()),
            "signature": engine.signature,
            "nodes": self._earlier_nodes + engine.team.nodes,
            **{name: getattr(known, name) for name in _NUMBERS},
            "move": texts[known.move],
            "move_is_proved": known.move_is_proved,
            "first_moves": {texts[code]: bounds for code, bounds in known.first_moves.items()},
            "questions": [
                {"need": question.root.need, "splits": list(_splits(question.root, state))}
                for question in known.questions.values()
                if question.root.children
            ],
        }

    def load(self) -> Progress | None:
        """None if there is no file yet. A file that does not fit is refused, and left as it is."""
        import zipfile

        path = self._path
        if not (path.exists() and path.stat().st_size):
            return None
        try:
            with zipfile.ZipFile(path) as archive:
                fields = json.loads(archive.read("solve.json"))
                self._check(fields)
                known = self._read(fields)
                if fields["signature"] == self._engine.signature:
                    self._engine.absorb(archive.read("table.bin"))
                    self._take_advice(fields, archive.read("weights.bin"))
                else:
                    known.thread_nodes = known.tuned_at = 0
        except (zipfile.BadZipFile, EOFError, LookupError, TypeError, ValueError, RuntimeError):
            raise PlyforgeError(
                f"{path} is not a checkpoint, or is damaged; remove it, or choose another name"
            ) from None
        except OSError as error:
            raise PlyforgeError(f"cannot read {path}: {error.strerror}") from None
        self._notes.append(f"Resumed from {path}, after {self._earlier_nodes:,} nodes.")
        return known

    def _take_advice(self, fields: dict[str, Any], weights: bytes) -> None:
        if not self._engine.task.evaluator.is_plugin:
            packed = (fields["weight_step"], weights) if weights else None
            given = fields["ordering"]
            terms = {name: Term(**given[name]) for name in USUAL}
            self._engine.take_advice(Ordering(**given | terms), packed, int(fields["image_levels"]))

    def _check(self, fields: dict[str, Any]) -> None:
        path, game = self._path, self._state.game
        if fields["format"] != FORMAT:
            raise ValueError
        if fields["version"] > VERSION:
            raise PlyforgeError(f"{path} was saved by a later release of Plyforge; upgrade to it")
        recipe, cause = Recipe(**fields["recipe"]), None
        levels = self._engine.levels
        if not game.same_rules(recipe):
            cause = _other_rules(recipe, game.recipe)
        elif fields["position"] != self._state.position:
            cause = f'another position, "{fields["position"][:200]}"'
        elif any(levels.get(payoff, level) != level for payoff, level in fields["levels"]):
            cause = "a domain or an evaluation that ranks the payoffs in another way"
        if cause:
            raise PlyforgeError(f"{path} is a checkpoint for {cause}; choose another name")

    def _read(self, fields: dict[str, Any]) -> Progress:
        codes = _codes(self._state)
        self._earlier_nodes = int(fields["nodes"])
        lower, upper, stride, quick_plies, thread_nodes, tuned_at = (
            int(fields[name]) for name in _NUMBERS
        )
        roots = [_tree(int(one["need"]), one["splits"], self._state) for one in fields["questions"]]
        return Progress(
            lower=lower,
            upper=upper,
            stride=stride,
            quick_plies=quick_plies,
            thread_nodes=thread_nodes,
            tuned_at=tuned_at,
            move=codes[fields["move"]],
            move_is_proved=bool(fields["move_is_proved"]),
            first_moves={
                codes[text]: (int(low), int(high))
                for text, (low, high) in dict(fields["first_moves"]).items()
            },
            questions={(root.path, root.need): Question(root) for root in roots},
        )


def _other_rules(saved: Recipe, own: Recipe) -> str:
    if saved.name != own.name:
        return f"the game {saved.name[:60]!r}"
    for name, value in own.parameters.items():
        if (other := dict(saved.parameters).get(name, value)) != value:
            return f"{name}={other}, not {value}"
    return f"other rules than {own.name} has now"


def _codes(state: State) -> dict[str, int]:
    return dict(zip(state.moves, state.codes, strict=True))


def _splits(root: Job, start: State) -> Iterator[dict[str, Any]]:
    """Each job that has been split, after its parent. A list, since the tree may be very deep."""
    line = start.line(root.path)
    waiting: list[tuple[Job, State, Any]] = [(root, start.play_all(line), {"after": line})]
    for number, (job, state, place) in enumerate(waiting):
        texts = dict(zip(state.codes, state.moves, strict=True))
        yield {
            **place,
            "best": job.best,
            "move": texts.get(job.move),
            "open": [texts[child.path[-1]] for child in job.children],
            "nodes": job.nodes,
        }
        waiting += [
            (child, state.after(child.path[-1]), {"parent": number, "child": at})
            for at, child in enumerate(job.children)
            if child.children
        ]


def _tree(need: int, splits: list[dict[str, Any]], start: State) -> Job:
    state, path = start, []
    for text in splits[0]["after"]:
        path.append(_codes(state)[text])
        state = state.after(path[-1])
    made: list[tuple[Job, State]] = []
    for split in splits:
        job = Job(tuple(path), need)
        if made:
            parent, state = made[split["parent"]]
            job = parent.children[split["child"]]
            state = state.after(job.path[-1])
        codes = _codes(state)
        moves = [codes[text] for text in split["open"]]
        best = None if split["best"] is None else int(split["best"])
        move = codes.get(split["move"], moves[0])
        job.split(Level(state.seat == 0, best, move, moves, int(split["nodes"])))
        made.append((job, state))
    return made[0][0]
