"""Where the time goes on wide data: the share that each side spends inside BLAS and LAPACK, sampled by py-spy."""

import sys
import time

import simkit
from benchmarks import linear, methods
from benchmarks._spy import stacks_of
from benchmarks.timing import hold_to_one_core

SECONDS = 3
N, D = methods.WIDE
POINTWISE = "convex-functions", "curvature", "gap-inequalities", "hessian", "one-step"
LEAST_SQUARES = "ols-fixed-design", "ridge-fixed-design", "ols-random-design"


def comparison(name):
    if name in POINTWISE:
        _, objective, cell, peer = next(row for row in methods.pointwise(simkit.cosine_data(N, D)) if row[0] == name)
        return methods.compared(name, {"objective": objective, **cell}, peer, "")
    cells = [each for each in linear.cells() if each[0].__name__ == name.replace("-", "_")]
    return linear.comparison(*cells[-1])


def repeat(function):
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        function()


def simkit_side(case):
    repeat(case.ours)


def numpy_side(case):
    repeat(case.peers["numpy"])


def main():
    print(f"| at n = {N:,} and d = {D} | simkit | the numpy script |\n|---|---|---|")
    for name in (*POINTWISE, *LEAST_SQUARES):
        stacks, shares = stacks_of(__name__, name, "--native", "--rate=200"), []
        for side in (simkit_side, numpy_side):
            own = {stack: count for stack, count in stacks.items() if side.__name__ in stack}
            shares.append(sum(count for stack, count in own.items() if "openblas" in stack) / sum(own.values()))
        print(f"| `{name}` | {shares[0]:.0%} | {shares[1]:.0%} |", flush=True)


if __name__ == "__main__":
    hold_to_one_core()
    case = comparison(sys.argv[1])
    case.ours()  # compiles
    simkit_side(case)
    numpy_side(case)
