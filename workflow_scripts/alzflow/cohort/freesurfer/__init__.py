"""FreeSurfer and FastSurfer subjects folders -> the blocks `thickness` and `volume`."""
