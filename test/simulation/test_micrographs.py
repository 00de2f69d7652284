import numpy as np
import pytest

from ladi_ros.simulation.micrograph_coats import COATS, scatter, specimen_of
from ladi_ros.simulation.micrographs import render_micrograph

PAPER_PER_CM2 = {"buffalo": 304, "cow": 2263, "goat": 2185, "sheep": 1099}


@pytest.mark.parametrize("species", COATS)
def test_specimens_vary_around_the_papers_density(species):
    rng, field_um = np.random.default_rng(0), np.array([5000, 4000])
    herd = [scatter(specimen_of(COATS[species], rng), field_um, 1, 1.3, rng)[:, :2] for _ in range(20)]
    densities = [((points > 0) & (points < field_um)).all(axis=1).sum() / 0.2 for points in herd]
    assert np.mean(densities) == pytest.approx(PAPER_PER_CM2[species], rel=0.15)
    assert np.std(np.log(densities)) > 0.1


def test_a_seed_gives_the_same_pores_at_every_scale_and_others_at_another_spot():
    fine, coarse, other = (
        render_micrograph("cow", 1, scale, (1.2, 1.2), spot=spot).mask for scale, spot in ((4, 0), (12, 0), (12, 1))
    )
    assert fine[1::3, 1::3][coarse].mean() > 0.9
    assert other[coarse].mean() < 0.4
