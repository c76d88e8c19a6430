# The demo, on simulated data. Every setting is explained in config/README.md of alzflow.
# A coarse grid and few folds make it quick. For a real study, start from `alzflow init`.

cohort:
  adni: download

imaging: {resolution_mm: 4}

# Brainnetome has to be downloaded, so this packaged atlas stands in for it.
atlases: [neuromorphometrics]

evaluation: {folds: 4, repeats: 1}

xiao2017:
  inner_folds: 3
  published: {folds: 4, repeats: 1}
