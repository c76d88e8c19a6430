"""The features of the blocks `thickness` and `volume`, under FreeSurfer 7's own names."""

DESIKAN = (
    *("bankssts", "caudalanteriorcingulate", "caudalmiddlefrontal", "cuneus", "entorhinal"),
    *("frontalpole", "fusiform", "inferiorparietal", "inferiortemporal", "insula"),
    *("isthmuscingulate", "lateraloccipital", "lateralorbitofrontal", "lingual"),
    *("medialorbitofrontal", "middletemporal", "paracentral", "parahippocampal"),
    *("parsopercularis", "parsorbitalis", "parstriangularis", "pericalcarine", "postcentral"),
    *("posteriorcingulate", "precentral", "precuneus", "rostralanteriorcingulate"),
    *("rostralmiddlefrontal", "superiorfrontal", "superiorparietal", "superiortemporal"),
    *("supramarginal", "temporalpole", "transversetemporal"),
)
_PAIRED = (
    *("Accumbens-area", "Amygdala", "Caudate", "Cerebellum-Cortex", "Cerebellum-White-Matter"),
    *("choroid-plexus", "Hippocampus", "Inf-Lat-Vent", "Lateral-Ventricle", "Pallidum"),
    *("Putamen", "Thalamus", "VentralDC", "vessel"),
)
_UNPAIRED = (
    *("Brain-Stem", "CC_Anterior", "CC_Central", "CC_Mid_Anterior", "CC_Mid_Posterior"),
    *("CC_Posterior", "CSF", "3rd-Ventricle", "4th-Ventricle", "WM-hypointensities"),
    "Optic-Chiasm",
)

# Mean thickness in mm.
THICKNESS = tuple(f"{side}_{region}" for side in ("lh", "rh") for region in DESIKAN)
# Volume in cubic mm.
VOLUME = (*(f"{side}-{name}" for side in ("Left", "Right") for name in _PAIRED), *_UNPAIRED)
