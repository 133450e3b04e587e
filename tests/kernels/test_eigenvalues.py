"""Largest eigenvalues in lanes, against LAPACK."""

import numpy as np
import pytest

from simkit.kernels.eigenvalues import LARGEST, largest_eigenvalues


@pytest.mark.parametrize("d", [1, 2, 7, LARGEST])
@pytest.mark.parametrize("size", [1e-9, 1, 1e12])
def test_random_repeated_and_vanishing_eigenvalues(d, size):
    generator = np.random.default_rng(d)
    general, signs = generator.normal(size=(300, d, d)), generator.choice([-1.0, 1.0], (300, d, 2))
    special = [np.zeros((d, d)), np.eye(d), -np.eye(d), np.diag(np.arange(d)), np.eye(d) - 1]
    matrices = size * np.concatenate(
        [general + general.mT, signs @ signs.mT - 2 * np.eye(d), -signs @ signs.mT, special]
    )
    found = largest_eigenvalues(np.tril(matrices).transpose(1, 2, 0).copy())
    errors = abs(found - np.linalg.eigvalsh(matrices)[:, -1])
    assert (errors <= 1e-14 * np.linalg.norm(matrices, axis=(1, 2))).all()
