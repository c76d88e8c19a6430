# Defaults of sheng2022. A study overrides them under `sheng2022:`; docs/sheng2022.md explains each.

# thickness, volume and snp; gm_desikan where the cohort has neither of the first two
blocks: null

skip_regions: [
    # These leave the paper's 66 thicknesses,
    lh_insula, rh_insula,
    # its 29 volumes,
    Left-choroid-plexus, Right-choroid-plexus, Left-vessel, Right-vessel, Left-VentralDC,
    Right-VentralDC, 4th-Ventricle, CSF, Optic-Chiasm, WM-hypointensities,
    # and the same cortex in gm_desikan.
    ctx-lh-insula, ctx-rh-insula, ctx-lh-unknown, ctx-rh-unknown,
  ]

covariates: [age, sex, handedness, education, icv]

snps:
  call_rate: 0.9
  frequency: 0.05
  hardy_weinberg: 0.000001
  keep: null # by Fisher score; null is as many as there are imaging features

selection:
  imaging: 5
  genetic: 5
  # Fractions of the penalty that makes every weight zero.
  gamma1: [0.3, 0.1, 0.01]
  gamma2: [0.6, 0.3, 0.1]

c: [0.25, 1, 4, 16, 64]
neighbours: 5
trees: 30
inner_folds: 5

published: {folds: 5}
