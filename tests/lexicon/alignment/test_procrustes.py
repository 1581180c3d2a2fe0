import numpy as np
from scipy.linalg import orthogonal_procrustes

from polyevent.lexicon.alignment.procrustes import load_map, procrustes, save_map


def test_the_map_equals_scipys(tmp_path):
    sources, targets = np.random.default_rng(0).normal(size=(2, 200, 20)).astype(np.float32)
    save_map(procrustes(sources, targets), tmp_path / "map.parquet")
    np.testing.assert_allclose(
        load_map(tmp_path / "map.parquet"), orthogonal_procrustes(sources, targets)[0].T, atol=1e-5
    )


def test_the_identity_pull_leaves_alone_the_directions_that_no_pair_uses():
    sources, targets = np.eye(6, dtype=np.float32)[[0, 1]], np.eye(6, dtype=np.float32)[[1, 0]] * [[9], [-9]]
    np.testing.assert_allclose(procrustes(sources, targets, identity_pull=1)[2:, 2:], np.eye(4), atol=1e-6)
