# Defaults of xiao2017. A study overrides them under `xiao2017:`; docs/xiao2017.md explains each.

blocks: [texture, vbm]

vbm:
  smoothing_mm: 8
  # Uncorrected thresholds: the paper's own for two of its tasks, and `p` for any other.
  p: 0.001
  p_by_task: {MCI vs CN: 0.05, AD vs MCI: 0.005}
  fdr: 0.05
  clusters: 8
  covariates: [icv, sex, age] # under the nested protocol only

selection:
  k: [0, 1, 2, 3, 4, 5]
  c: 1 # of the linear SVM that ranks features and compares subsets

svm:
  c: [0.25, 1, 4, 16, 64]
  gamma: [0.015625, 0.0625, 0.25, 1, 4] # divided by the features' total variance

pca_variance: 0.99
polynomial_degree: 2
inner_folds: 5

published: {folds: 10, repeats: 3}
