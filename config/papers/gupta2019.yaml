# Defaults of gupta2019. A study overrides them under `gupta2019:`; docs/gupta2019.md explains each.

blocks: [apoe, csf, gm_brainnetome, pet_brainnetome]
conversion_months: 24

embedding:
  max_columns: 10 # a block with more is not embedded
  trees: 30
  depth: 5
  weights: [1, 5] # of the embedded blocks beside the others

ranks: [2, 5, 10, 20, 50]

svm:
  kernel: rbf # or poly, or sigmoid
  degree: 3 # of poly
  c: [1, 2, 3, 4, 5, 6, 7, 8, 9]
  gamma: [0.0001, 0.000316228, 0.001, 0.00316228, 0.01, 0.0316228, 0.1, 0.316228, 1]

inner_folds: 5

# One part in `parts` is held out, and the grid search has `folds` folds.
published: {parts: 4, repeats: 10, folds: 10}
