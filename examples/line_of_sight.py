"""Maps the ground that can be seen from a mast among hills: # is visible.

Along each ray, a point is visible if its slope from the eye beats all the nearer ones:
an exclusive max-scan.
"""

import numpy as np
import warpcalc
from numpy.typing import NDArray

RAYS = 720
RANGE = 3000  # metres, with a point for each
MAST = 30.0


def ground(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    return 40 * np.sin(x / 310) * np.sin(y / 420) + 2e-5 * y * y


bearing = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)[:, np.newaxis]
distance = np.arange(1.0, RANGE + 1)
height = ground(distance * np.cos(bearing), distance * np.sin(bearing))
slope = (height - MAST) / distance

with warpcalc.Client() as client:
    visible = slope > client.scan(slope, "max", axis=1, exclusive=True)

place = np.linspace(-RANGE, RANGE, 61) + 1j * np.linspace(RANGE, -RANGE, 31)[:, None]
ray = np.rint(np.angle(place) / (2 * np.pi) * RAYS).astype(int) % RAYS
reach = np.abs(place).astype(int)
cells = np.where(visible[ray, reach.clip(max=RANGE - 1)], "#", ".")
for line in np.where(reach < RANGE, cells, " "):
    print("".join(line).rstrip())
print(f"{visible.sum()} of {visible.size} points are visible")
