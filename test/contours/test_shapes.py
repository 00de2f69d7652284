import shapely

from ladi_ros.contours.shapes import simplified


def test_a_sliver_in_a_dent_that_is_smoothed_away_leaves_a_valid_shape():
    dented = shapely.Polygon([(2.996, 3.754), (3.547, 3.713), (5.342, 3.98), (-1.343, -2.384)])
    both = shapely.MultiPolygon([dented, shapely.Polygon([(3.716, 3.763), (5.342, 3.98), (3.919, 3.769)])])
    assert both.is_valid and simplified(both, 0.2).is_valid
    assert simplified(both, 0.2).buffer(0.2).contains(both)
