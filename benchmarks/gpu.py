"""`--device cuda` beside CuPy, PyTorch and JAX, each at its best block size. Every contender draws and tallies.

simkit's time is that of the engine's own batches, at their full size.
"""

import math
import os
import time
from functools import partial

import numpy as np

import simkit
from simkit.cores import available_cores
from simkit.engine.planning.plan import Plan, Recipe
from simkit.engine.sampling.batches import Task, draw
from simkit.engine.sampling.devices import gpu
from simkit.engine.specs.spec import read_spec
from simkit.errors import InputError
from simkit.models.classes.matrices import Matrix

TERMS, ROWS, STEPS, PEER_STEPS, RIDGE = 1000, 1000, 1000, 100, 0.01


def seconds(function):
    """The best of five, after two calls that compile."""
    times = []
    for _ in range(7):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times[2:])


def ours(simulate, claim, **options):
    """Seconds for each replicate, and its estimate."""
    theorem = simkit.Theorem(simulate=simulate, claims={"c": claim}, **options)
    (job,) = Plan(Recipe(read_spec({"theorem": theorem}, replicates=10**12), is_saved=False, device="cuda")).jobs
    assert job.device_cap, "it has no path on the GPU"
    task = Task(job.device_cap, 3 * job.device_cap, None)
    assert draw(job, task).error is None
    estimate = simkit.run(theorem, replicates=2**14, device="cuda").estimates.estimate.item()
    return seconds(partial(draw, job, task)) / (2 * job.device_cap), estimate


def report(work, units, unit, own, peers, blocks):
    """A peer takes a block size and returns the mean of its values, still on the GPU."""
    (pace, estimate), paces = own, {}
    for name, peer in peers.items():
        for block in blocks:
            repeats = max(1, max(blocks) // block // 4)
            mean = float(peer(block))
            assert estimate is None or abs(mean - estimate) < 0.05 * abs(estimate), (name, mean, estimate)
            each = seconds(partial(repeated, peer, block, repeats)) / (block * repeats)
            paces[name] = min(paces.get(name, math.inf), each)
    ours_ps, *peer_ps = (
        1e12 * each / count for each, count in [(pace, units[0])] + [(p, units[1]) for p in paces.values()]
    )
    listed = ", ".join(f"{name} {ps:.3g}" for ps, name in sorted(zip(peer_ps, paces, strict=True)))
    print(f"| {work} | {ours_ps:.3g} ps a {unit} | {min(peer_ps) / ours_ps:.1f}x | {listed} |", flush=True)


def repeated(peer, block, repeats):
    return float(sum(peer(block) for _ in range(repeats)))


def means(cupy, torch, jax):
    """All in 32 bits a draw."""

    def simulate(stream, replicates):
        return {"x": simkit.uniform(0, 1).sample_means(stream, replicates, TERMS)}

    def in_torch(block):
        return (torch.rand(block, TERMS, device="cuda").mean(1) >= 0.49).float().mean()

    @partial(jax.jit, static_argnums=1)
    def in_jax(key, block):
        return (jax.random.uniform(key, (block, TERMS), "float32").mean(1) >= 0.49).mean()

    generator, ones = cupy.random.default_rng(0), cupy.full(TERMS, 1 / TERMS, "float32")
    legacy = cupy.random.RandomState(0, cupy.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
    peers = {
        "CuPy": lambda block: (generator.random((block, TERMS), "float32") @ ones >= 0.49).mean(),
        "CuPy Philox": lambda block: (legacy.random_sample((block, TERMS), "float32") @ ones >= 0.49).mean(),
        "PyTorch": in_torch,
        "PyTorch compiled": torch.compile(in_torch, dynamic=False),
        "JAX": partial(in_jax, jax.random.key(0)),
        "JAX rbg": partial(in_jax, jax.random.key(0, impl="rbg")),
    }
    report(
        "means of 1,000 uniforms", (TERMS,) * 2, "draw", ours(simulate, "P(x >= 0.49) <= 0.9"), peers, (2**13, 2**19)
    )


def suprema(cupy, torch, jax, n, m):
    """The peers unpack raw bits to 0 and 1, and multiply on tensor cores."""
    values = np.random.default_rng(0).random((n, m)) < 0.5
    matrix, sizes, jnp = Matrix(values), values.sum(0), jax.numpy
    halves, counts = torch.tensor(values, device="cuda").half(), torch.tensor(sizes, device="cuda").int()
    small, shifts = halves.to(torch.int8).T.contiguous().T, torch.arange(8, device="cuda", dtype=torch.uint8)

    def bits(block):
        raw = torch.randint(256, (block, n // 8, 1), device="cuda", dtype=torch.uint8)
        return (raw >> shifts & 1).reshape(block, n)

    def in_halves(block):
        return (2 * (bits(block).half() @ halves).int() - counts).amax(1).float().mean()

    def in_bytes(block):
        return (2 * torch._int_mm(bits(block).to(torch.int8), small) - counts).amax(1).float().mean()

    @partial(jax.jit, static_argnums=(0, 1, 3))
    def in_jax(kind, total, table, block):
        drawn = jnp.unpackbits(
            jax.random.bits(jax.random.key(table[0, 0].astype(int)), (block, n // 8), "uint8"), axis=1
        )
        sums = jnp.dot(drawn.astype(kind), table, preferred_element_type=total).astype("int32")
        return (2 * sums - sizes.astype("int32")).max(1).mean()

    table, totals, generator = (
        cupy.asarray(values, "float16"),
        cupy.asarray(sizes, "float16"),
        cupy.random.default_rng(0),
    )

    def in_cupy(block):
        drawn = cupy.unpackbits(generator.integers(0, 2**32, block * n // 32, "uint32").view("uint8"))
        return (2 * (drawn.reshape(block, n).astype("float16") @ table) - totals).max(1).mean(dtype=float)

    peers = {
        "CuPy": in_cupy,
        "PyTorch compiled, float16": torch.compile(in_halves, dynamic=False),
        "PyTorch compiled, int8": torch.compile(in_bytes, dynamic=False),
        "JAX float16": partial(in_jax, "float16", "float16", jnp.asarray(values, "float16")),
        "JAX int8": partial(in_jax, "int8", "int32", jnp.asarray(values, "int8")),
    }
    own = ours(lambda stream, replicates: {"x": matrix.largest_sums(stream, replicates)}, "E(x) <= 1e3")
    report(f"0/1 suprema, {n:,} x {m:,}", (1, 1), "draw", own, peers, (2**14, 2**28 // max(n, m) // 1024 * 1024))


def sgd(cupy, torch, jax, d):
    """Logistic loss, with the average kept, in float64. The peers take fewer steps, at the same cost for each."""
    f, method = (
        simkit.logistic_regression(simkit.cosine_data(ROWS, d), ridge=RIDGE),
        simkit.sgd(simkit.power_steps(1, 0.5)),
    )
    steps, signed, jnp = 1 / np.sqrt(np.arange(1, PEER_STEPS + 1)), f.risk.signed, jax.numpy

    def advance(xp, x, total, rows, step):
        return (1 - step * RIDGE) * x + (step / (1 + xp.exp((rows * x).sum(1))))[:, None] * rows, total + x

    @partial(jax.jit, static_argnums=1)
    def in_jax(key, block):
        def one(state, inputs):
            return advance(jnp, *state, jnp.asarray(signed)[inputs[1]], inputs[0]), None

        drawn = jax.random.randint(key, (PEER_STEPS, block), 0, ROWS, "int32")
        x, total = jax.lax.scan(one, (jnp.zeros((block, d)),) * 2, (steps, drawn), unroll=4)[0]
        return (x + total).mean()

    table, rows, sizes = cupy.asarray(signed), torch.tensor(signed, device="cuda"), torch.tensor(steps, device="cuda")
    fused = torch.compile(lambda x, total, drawn, step: advance(torch, x, total, rows[drawn], step), dynamic=False)

    def in_torch(block):
        x, total = (torch.zeros(block, d, device="cuda", dtype=torch.float64) for _ in range(2))
        for step, drawn in zip(sizes, torch.randint(ROWS, (PEER_STEPS, block), device="cuda"), strict=True):
            x, total = fused(x, total, drawn, step)
        return (x + total).mean()

    def in_cupy(block):
        x = total = cupy.zeros((block, d))
        for step, drawn in zip(steps, cupy.random.randint(0, ROWS, (PEER_STEPS, block)), strict=True):
            x, total = advance(cupy, x, total, table[drawn], step)
        return (x + total).mean()

    def simulate(stream, replicates):
        return method.run(f, STEPS, stream, replicates, only=["average_gap"])

    peers = {"CuPy": in_cupy, "PyTorch compiled": in_torch, "JAX": partial(in_jax, jax.random.key(0))}
    own = ours(simulate, "E(average_gap) <= 1")[0], None
    report(f"SGD, d = {d}", (STEPS, PEER_STEPS), "step", own, peers, (2**20 // d, 2**23 // d))


def queue(stream):
    wait = 0.0
    for _ in range(2000):
        wait = max(wait + stream.exponential(0.8) - stream.exponential(1.0), 0.0)
    return {"x": wait}


def whole_runs():
    """From Python, with compiled kernels, against all of the machine's cores."""
    law = simkit.uniform(0, 1)
    for name, theorem, counts in [
        (
            "means",
            {"simulate": lambda stream, replicates: {"x": law.sample_means(stream, replicates, TERMS)}},
            (10**5, 10**8),
        ),
        ("a queue under compile=True", {"simulate": queue, "compile": True}, (10**4, 3 * 10**6)),
    ]:
        run = partial(simkit.run, simkit.Theorem(claims={"c": "P(x >= 0.49) <= 0.9"}, **theorem))
        for replicates in counts:
            cpu, cuda = (seconds(partial(run, replicates=replicates, device=device)) for device in ("cpu", "cuda"))
            print(f"{name}, {replicates:,} replicates: {cuda:.3g} s, {cpu / cuda:.1f}x {available_cores()} cores")


def main():
    try:
        print(f"On the {gpu().card()}.\n\n| work | simkit | against the fastest | peers, in ps |\n|---|---|---|---|")
    except InputError as error:
        print(error)
        return
    os.environ |= {"JAX_PLATFORMS": "cuda", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    import cupy
    import jax
    import torch

    jax.config.update("jax_enable_x64", True)
    torch._dynamo.config.recompile_limit = 64
    means(cupy, torch, jax)
    for n, m in ((1000, 1000), (200, 10_000)):
        suprema(cupy, torch, jax, n, m)
    for d in (2, 20, 200):
        sgd(cupy, torch, jax, d)
    whole_runs()
