"""The maps that every simulated head is made from: the template, and the planted places on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.atlas_catalogue import icbm_map
from alzflow.imaging.volume import Volume
from alzflow.simulate import planted

MARGIN_MM = 20
EDGE_MM = 3
FLUID_BRIGHTNESS = 0.22
WHITE_UPTAKE = 0.3
NECK_CENTRE_MM = (0, -28)
NECK_RADIUS_MM = 56


@dataclass(frozen=True)
class Anatomy:
    """White matter is about 1 in `t1`, and grey matter 1 in `uptake`."""

    t1: Volume
    uptake: Volume
    # What an atrophy of 1 takes from each of them.
    t1_loss: NDArray
    uptake_loss: NDArray
    hypometabolic: NDArray
    # Fluid, bone, scalp and neck, as bright as in a T1.
    surroundings: Volume


def centres(place: planted.Place) -> NDArray:
    return np.array([place.centre_mm, place.centre_mm], np.float32) * [[1, 1, 1], [-1, 1, 1]]


@cache
def anatomy(spacing_mm: int) -> Anatomy:
    t1, gm, wm = (_template_map(name, spacing_mm) for name in ("t1", "gm", "wm"))
    t1 = t1.like(t1.data / np.float32(np.percentile(t1.data[t1.data > 10], 85)))
    grey, white = gm.data / 255, wm.data / 255
    axes = [
        t1.affine[axis, 3] + spacing_mm * index.astype(np.float32)
        for axis, index in enumerate(np.indices(t1.shape, sparse=True))
    ]
    # Grey matter goes, from its surfaces first, and fluid takes its place.
    surface = 1 - gm.smoothed(2).data / 255
    lost = _within(planted.ATROPHY, axes) * grey * np.minimum(0.6 + surface, 0.9)
    return Anatomy(
        t1=t1,
        uptake=t1.like(grey + WHITE_UPTAKE * white),
        t1_loss=lost * np.maximum(t1.data - FLUID_BRIGHTNESS, 0),
        uptake_loss=lost,
        hypometabolic=_within(planted.HYPOMETABOLISM, axes),
        surroundings=t1.like(_surroundings(t1, axes)),
    )


def _template_map(name: str, spacing_mm: int) -> Volume:
    stored = Volume.load(icbm_map(name))
    shift = np.diag([spacing_mm, spacing_mm, spacing_mm, 1.0])
    shift[:3, 3] = -MARGIN_MM
    kept = stored.smoothed(0.3 * spacing_mm).data[::spacing_mm, ::spacing_mm, ::spacing_mm]
    return Volume(np.pad(kept, MARGIN_MM // spacing_mm), stored.affine @ shift)


def _within(places: Iterable[planted.Place], axes: list[NDArray]) -> NDArray:
    """1 inside the places, fading to 0 at their edges."""
    depth: NDArray = np.zeros(1, np.float32)
    mirrored = [np.abs(axes[0]), *axes[1:]]
    for place in places:
        squares = [(axis - at) ** 2 for axis, at in zip(mirrored, place.centre_mm, strict=True)]
        depth = np.maximum(depth, place.radius_mm - np.sqrt(sum(squares)))
    return np.minimum(depth / EDGE_MM, 1)


def _surroundings(t1: Volume, axes: list[NDArray]) -> NDArray:
    # The skull bridges the sulci.
    brain = (t1.data > 0.15) | (t1.like(t1.data > 0.15).smoothed(6).data > 0.4)
    outside_mm = ndimage.distance_transform_edt(~brain, sampling=t1.spacing)
    layers = np.interp(outside_mm, [1, 3, 5, 7, 11, 13], [0.2, 0.05, 0.05, 0.9, 0.9, 0])
    from_spine = np.hypot(axes[0] - NECK_CENTRE_MM[0], axes[1] - NECK_CENTRE_MM[1])
    neck = np.interp(NECK_RADIUS_MM - from_spine, [0, 2, 6, 9], [0, 0.9, 0.9, 0.45])
    below = (axes[2] < -30) & (outside_mm > 7)
    return np.maximum(layers, neck * below).astype(np.float32)
