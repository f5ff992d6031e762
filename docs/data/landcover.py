"""Writes the made-up map of maps.md, and its field points. In this folder: python landcover.py"""

import numpy as np
import pandas as pd
import rasterio
from scipy.ndimage import gaussian_filter

SIDE, NODATA, POINTS_A_CLASS = 120, 255, 50
rng = np.random.default_rng(1)


def field(smoothness):
    values = gaussian_filter(rng.normal(size=(SIDE, SIDE)), smoothness)
    return values / values.std()


def classes(wetness):
    return np.digitize(wetness, np.quantile(wetness, [0.7, 0.94])).astype(np.uint8) + 1


wetness = field(7)
ground, mapped = classes(wetness), classes(wetness + 0.3 * field(2))
mapped[np.add(*np.indices(mapped.shape)) < 25] = NODATA
grid = rasterio.Affine(30, 0, 500_000, 0, -30, 6_200_000)
layout = {"width": SIDE, "height": SIDE, "count": 1, "dtype": "uint8", "compress": "deflate"}
with rasterio.open("landcover.tif", "w", crs="EPSG:32613", transform=grid, nodata=NODATA, **layout) as tif:
    tif.write(mapped, 1)

cells = np.concatenate([rng.choice(np.flatnonzero(mapped == k), POINTS_A_CLASS, False) for k in (1, 2, 3)])
x, y = rasterio.transform.xy(grid, *np.divmod(cells, SIDE))
points = pd.DataFrame({"x": x, "y": y, "observed": ground.ravel()[cells]})
points.astype(int).to_csv("points.csv", index=False)
