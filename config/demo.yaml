# The demo, on simulated data. Every setting is explained in config/README.md of alzflow.
# Coarse grids, few folds and small searches make it quick. For a real study, start from
# `alzflow init`.

cohort:
  adni: download

imaging: {resolution_mm: 4}
longitudinal: {voxel_mm: 4}

evaluation: {folds: 4, repeats: 1}

gupta2019:
  # Brainnetome has to be downloaded, so this packaged atlas stands in for it.
  blocks: [apoe, csf, gm_neuromorphometrics, pet_neuromorphometrics]
  inner_folds: 3
  published: {repeats: 4, folds: 3}

huang2017:
  months: [0, 12, 24]
  inner_folds: 2
  sweeps: {t_s: [0.6, 0.65], t_h: [0.5, 0.7], w: [3, 5]}
  published: {folds: 4, inner_folds: 2}

sanchez2021: {searches: 30}

sheng2022:
  inner_folds: 2
  trees: 10
  selection: {gamma1: [0.1], gamma2: [0.6, 0.2]}
  published: {folds: 4}

xiao2017:
  inner_folds: 3
  published: {folds: 4, repeats: 1}

compare: {tasks: [[AD, CN]]}
audit: {permutations: 4}
