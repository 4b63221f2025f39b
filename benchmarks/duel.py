"""The comparison of Burelli and Preuss on the scene `duel`, with their five goals, over ten seeds."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import moocore
import numpy as np
from common import print_table, scene_folder
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import present, typed_context
from camon_addon.blender.properties.access import scene_of
from camon_addon.blender.properties.shot import CamOnShot
from camon_addon.blender.shots.alternatives import offer_alternatives
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.core.progress import Work, drain
from camon_addon.geometry.arrays import Floats, length
from camon_addon.optimize import sms_emoa
from camon_addon.shots.model import Trajectory
from camon_addon.shots.motions import MOTIONS
from camon_addon.shots.scene import ShotScene
from camon_addon.shots.solvers.hybrid import solve_hybrid
from camon_addon.shots.solvers.pareto import fronts
from camon_addon.shots.solvers.pareto import solver as pareto
from camon_addon.shots.solvers.pareto.fronts import Cameras, KeyTime

SEEDS = range(10)
EVALUATIONS = fronts.EVALUATIONS


class PymooProblem(Problem):
    """The same cameras and objectives. With `summed`, one objective, as their genetic algorithm has."""

    def __init__(self, key_time: KeyTime, summed: bool) -> None:
        super().__init__(n_var=fronts.GENES, n_obj=1 if summed else len(key_time.names), n_ieq_constr=1, xl=0, xu=1)
        self._key_time, self._summed = key_time, summed

    def _evaluate(self, x: Floats, out: dict[str, Floats], *args: object, **kwargs: object) -> None:
        objectives, out["G"] = self._key_time.evaluate(x)
        out["F"] = objectives.mean(axis=1) if self._summed else objectives


def published_shot(path: Path) -> CamOnShot:
    open_blend(path)
    shot = api.add_shot(["Hero", "Enemy"])
    enemy, shot.use_group = shot.subjects[1], False
    enemy.use_size, enemy.size, enemy.use_position, enemy.position = True, 0.5, True, (0.3, 0.3)
    enemy.use_view, enemy.azimuth, enemy.elevation = True, math.pi, 0
    return shot


def summed(times: list[KeyTime], cameras: list[Cameras]) -> float:
    """Return their measure: the five objectives summed, and averaged over the key times."""
    return float(np.mean([at.judge(camera)[0].sum() for at, camera in zip(times, cameras, strict=True)]))


def longest_step(cameras: list[Cameras]) -> float:
    return float(length(np.diff(Cameras.joined(cameras).eyes, axis=0)).max())


def with_motion(scene: ShotScene, seed: int, kind: str) -> ShotScene:
    return scene.with_shot(replace(scene.shot, seed=seed, motion=replace(scene.shot.motion, kind=MOTIONS[kind])))


def at_key_times(
    times: list[KeyTime], solver: Callable[[ShotScene], Work[Trajectory]], scene: ShotScene
) -> list[Cameras]:
    move = drain(solver(scene))
    return [Cameras(move.eyes[[at.frame]], move.aims[[at.frame]]) for at in times]


def compare(scene: ShotScene, seed: int) -> dict[str, tuple[float, float, float]]:
    """For each method: the static shot's measure, the follow shot's, and the follow shot's longest step."""
    free, static = with_motion(scene, seed, "FREE"), with_motion(scene, seed, "STATIC")
    found = drain(fronts.find_fronts(free))
    times = [front.time for front in found]
    rng, runs = np.random.default_rng(seed), []
    for at in times:
        operators = {
            "sampling": at.cold_start(EVALUATIONS, rng),
            "crossover": SBX(prob=0.8),
            "mutation": PM(prob=0.5),
        }
        runs.append(
            minimize(PymooProblem(at, True), GA(sms_emoa.POPULATION, **operators), ("n_eval", EVALUATIONS), seed=seed)
        )
    bests = [at.cameras(run.X[None]) for at, run in zip(times, runs, strict=True)]
    follows = {
        "SMS-EMOA": at_key_times(times, pareto.solve_pareto, free),
        "Genetic algorithm": bests,
        "Hybrid": at_key_times(times, solve_hybrid, free),
    }
    statics = {
        "SMS-EMOA": pareto.pick_static(found),
        "Genetic algorithm": min(bests, key=lambda best: summed(times, [best] * len(times))),
        "Hybrid": at_key_times(times, solve_hybrid, static)[0],
    }
    return {
        name: (summed(times, [statics[name]] * len(times)), summed(times, cameras), longest_step(cameras))
        for name, cameras in follows.items()
    }


def hypervolumes(scene: ShotScene, seed: int) -> tuple[float, float]:
    """Ours and pymoo's at one key time, both from the same first sample."""
    frames = fronts.key_frames(scene)
    at, rng = KeyTime(scene, int(frames[seed % len(frames)])), np.random.default_rng(seed)
    start = at.cold_start(EVALUATIONS, rng)
    ours = drain(sms_emoa.sms_emoa(at.evaluate, start, EVALUATIONS, rng)).front().objectives
    operators = {
        "sampling": start,
        "crossover": SBX(eta=sms_emoa.CROSSOVER_INDEX),
        "mutation": PM(eta=sms_emoa.MUTATION_INDEX),
    }
    algorithm = SMSEMOA(pop_size=sms_emoa.POPULATION, **operators)
    theirs = present(minimize(PymooProblem(at, False), algorithm, ("n_eval", EVALUATIONS), seed=seed).F)
    return moocore.hypervolume(ours, ref=np.ones(5)), moocore.hypervolume(theirs, ref=np.ones(5))


def main() -> None:
    shot, layer = published_shot(scene_folder(__doc__) / "duel.blend"), typed_context().view_layer
    began = time.perf_counter()
    offers = drain(offer_alternatives(shot, layer))
    print(f"Find Alternatives: {len(offers)} answers in {time.perf_counter() - began:.1f} s")
    scene = drain(take_snapshot(shot, present(scene_of(shot).camera), layer)).shot_scene()
    ours, theirs = np.array([hypervolumes(scene, seed) for seed in SEEDS]).T
    print(f"Hypervolume: ours {ours.mean():.3f}, pymoo {theirs.mean():.3f}, ratio {ours.mean() / theirs.mean():.3f}")
    print(f"Least ratio for one seed: {(ours / theirs).min():.3f}")
    results, rows = [compare(scene, seed) for seed in SEEDS], []
    for name in results[0]:
        static, follow, step = np.array([result[name] for result in results]).T
        rows.append(
            [
                name,
                *(f"{v:.3f}" for v in (static.mean(), static.min(), follow.mean(), follow.min())),
                f"{step.mean():.2f} m",
            ]
        )
    header = ["Method", "Static, mean", "Static, best", "Follow, mean", "Follow, best", "Longest step"]
    print_table("Summed objective, lower is better", header, rows)


if __name__ == "__main__":
    main()
