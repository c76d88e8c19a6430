"""The simulator's people and heads, as longitudinal volumes without the cost of registration.

A scan's true pose and shading stand in for their estimates. Sampling, the intensity scale and
storage are the product's own.
"""

from dataclasses import replace

import numpy as np
from alzflow.imaging.longitudinal import scale
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.sampling import corrected_values
from alzflow.imaging.longitudinal.stored import write_volume
from alzflow.simulate import heads
from alzflow.simulate.anatomy import anatomy
from alzflow.simulate.options import Options
from alzflow.simulate.people import enrol


def mci_people(enrolled, effect, seed=0):
    people = enrol(Options(people=enrolled, effect=effect, seed=seed))
    return [person for person in people if person.baseline.diagnosis == "MCI"]


def template_grid(voxel_mm):
    t1 = anatomy(2).t1
    coarse = t1.reduced(t1.grid(voxel_mm))
    mask = coarse.like(coarse.data > 0.2)
    return Grid(mask.cropped(mask.box()), scale.standard_landmarks(coarse.data[mask.data]))


def write_visits(person, atrophy_by_month, grid, folder):
    """Scans with the grid's own voxel size. Returns each month's file."""
    head, scan_mm = (
        heads.Head.draw(person.random("head"), person.icv_ml),
        float(grid.mask.spacing[0]),
    )
    files, deciles = {}, None
    for month, atrophy in atrophy_by_month.items():
        signal = heads.t1_signal(head, person.random("pose", month), atrophy, scan_mm)
        signal = signal.moved(true_affine(head, person.random("pose", month), scan_mm))
        scan = heads.acquire(signal, person.random("coil", month))
        shading = heads.acquire(signal.like(np.ones(signal.shape)), person.random("coil", month), 0)
        scan, shading = (each.like(each.data.astype(np.float32)) for each in (scan, shading))
        values = corrected_values(scan, shading, grid.mask)
        deciles = scale.own_deciles(values) if deciles is None else deciles
        files[month] = folder / f"{person.ptid}_{month}.nii"
        write_volume(files[month], grid.mask.filled(scale.matched(values, deciles, grid.landmarks)))
    return files


def true_affine(head, random, scan_mm):
    """From the scanner to the template, but for the head's own waves, which no affine undoes."""
    scanner, placed = replace(head, amplitudes_mm=0 * head.amplitudes_mm).posed(random, scan_mm)
    points = scanner.points()[:, ::97]
    source, target = (np.insert(p, 3, 1, axis=0) for p in (points, placed(points)))
    matrix = target @ np.linalg.pinv(source.astype(float))
    matrix[3] = 0, 0, 0, 1
    return matrix
