"""Quick versions of the flows that `make bench ARGS=validation` runs in full."""

import pytest

from benchmarks.flows import cavity, cylinder, published

pytestmark = pytest.mark.skipif(not published.FOLDER.is_dir(), reason=published.ABSENT)


@pytest.mark.parametrize(("reynolds", "seconds", "most"), [(100, 10, 0.02), (1000, 30, 0.05)])
def test_the_lid_driven_cavity_matches_ghia_on_a_grid_half_as_fine(reynolds, seconds, most):
    assert cavity.largest_error(cavity.cavity(reynolds, 64, seconds), reynolds) < most


def test_a_cylinder_ten_cells_across_sheds_vortices_at_about_schaefer_and_tureks_rate():
    ranges = published.table("schaefer_turek_ranges")
    (wanted,) = ranges[ranges["quantity"] == "strouhal_number"]
    _, sway = cylinder.wake(10, 150, 7)
    assert sway[-150:].std() > 0.2
    assert cylinder.strouhal(sway, 150) == pytest.approx(
        (wanted["lower"] + wanted["upper"]) / 2, rel=0.08
    )
