"""Convexity and Jensen's inequality: a convex function lies below its chords and above its tangents.

So its mean is at least its value at the mean. All three are equalities for an affine function, and fail for the sine.
Jensen's inequality is tried on X = sZ, and the other two at Gaussian points with standard deviation s.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from simkit import Inequality, Law, Mean, Positive, Quantities, Quantity, Stream, Theorem, normal
from simkit.models.concentration import log_mgf, mgf

Name = Literal["exp", "square", "abs", "affine", "sine"]
GAUSSIAN = normal(0, 1)


class Function(NamedTuple):
    value: Callable[[Any], Any]
    slope: Callable[[Any], Any]


FUNCTIONS = {
    "exp": Function(np.exp, np.exp),
    "square": Function(np.square, lambda x: 2 * x),
    "abs": Function(np.abs, np.sign),
    "affine": Function(lambda x: 2 * x + 1, lambda x: 2),
    "sine": Function(np.sin, np.cos),
}


def simulate(stream: Stream, replicates: int, f: Name, s: Positive, law: Law = GAUSSIAN) -> Quantities:
    value, slope = FUNCTIONS[f]
    (x, y), weight = stream.normal(0, s, (2, replicates)), stream.random(replicates)
    at_x, at_y = value(x), value(y)
    return {
        "image": value(s * law.sample(stream, replicates)),
        "between": value(weight * x + (1 - weight) * y),
        "chord": weight * at_x + (1 - weight) * at_y,
        "tangent": at_x + slope(x) * (y - x),
        "curve": at_y,
    }


def image_range(f: Name, s: float, law: Law) -> tuple[float, float]:
    """Each convex function here is monotone on either side of 0."""
    values = FUNCTIONS[f].value(s * np.array([law.low, np.clip(0, law.low, law.high), law.high]))
    return (-1, 1) if f == "sine" else (values.min(), values.max())


def is_integrable(f: Name, s: float, law: Law) -> bool:
    if f == "exp" and law.high == np.inf:
        return (growth := log_mgf(law, s)) is not None and growth < np.inf
    return bool(np.isfinite(law.variance if f == "square" else law.mean))


def exact_mean(f: Name, s: float, law: Law) -> float | None:
    if f == "exp" and (centred := mgf(law, s)) is not None:
        return float(centred * np.exp(s * law.mean))
    return {"square": s**2 * (law.variance + law.mean**2), "affine": 2 * s * law.mean + 1}.get(f)


theorem = Theorem(
    title="Convexity and Jensen's inequality",
    simulate=simulate,
    quantities={
        "image": Quantity(range=image_range, scale=lambda s, law: s * law.magnitude, tex="f(X)"),
        "between": Quantity(scale=lambda s: 1 + s, tex=r"f(\lambda x + (1-\lambda) y)"),
        "tangent": Quantity(scale=lambda s: 1 + s, tex="f(x) + f'(x)(y - x)"),
    },
    symbols={"chord": r"\lambda f(x) + (1-\lambda) f(y)", "curve": "f(y)", "s": r"\text{scale } s"},
    assumes={"f is convex": "f != 'sine'", "X and f(X) are known to be integrable": is_integrable},
    source="Jensen (1906)",
    claims={
        "jensen": Mean(
            "image",
            lower_bound=lambda f, s, law: FUNCTIONS[f].value(s * law.mean),
            exact=exact_mean,
            statement=r"\mathbb{E} f(X) \geq f(\mathbb{E} X)",
        ),
        "convexity.chord": "between <= chord",
        "convexity.tangent": Inequality("tangent <= curve", source="Elementary"),
    },
)
