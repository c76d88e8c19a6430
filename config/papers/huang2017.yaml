# Defaults of huang2017. A study overrides them under `huang2017:`; docs/huang2017.md explains each.

blocks: [intensity]

months: [0, 6, 12, 24, 36, 48]

# The nested protocol sees scans up to the landmark, and predicts dementia in the months after it.
landmark_month: 12
conversion_months: 24

# The paper's own values. Each sweep varies one of them, and the inner folds choose among all.
t_s: 0.65
t_h: 0.5
w: 5
sweeps:
  t_s: [0.5, 0.55, 0.6, 0.65]
  t_h: [0, 0.5, 0.55, 0.6, 0.65]
  w: [1, 3, 5, 7, 9, 11]
inner_folds: 5

c: {voxel: 1, patch: 1, image: 1} # the inverse of each level's ridge

published: {folds: 10, inner_folds: 10, conversion_months: 48, gap_months: 6}
