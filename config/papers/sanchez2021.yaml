# Defaults of sanchez2021. A study overrides them under `sanchez2021:`; docs/sanchez2021.md
# explains each.

blocks: null # every non-imaging block but snp

ages: [53, 95]
need_csf: true # on ADNI only
max_missing: 0.068

searches: 300
search:
  size: 5
  population: 20
  generations: [10, 200]
  goal: 0.9
  folds: 3
  c: 1
  gamma: 0.2
  sample: 100 # people per search, under the nested protocol

selection: {top: 50, repeats: 10, tolerance: 0.01}

svm: {c: [0.1, 1, 10, 100]}
inner_folds: 5

published: {blind_share: 0.2, folds: 5, sample: 400}
