# An alzflow study. Relative paths start from this folder.
# Every setting is explained in config/README.md of alzflow.

cohort:
  sheet: people.csv

# Your diagnoses to tell apart, positive first. The default is the paper's own, or else every pair.
# tasks: [[AD, CN]]

# After a look at results/qc/index.html, overrule its verdicts by participant or scan:
# qc:
#   accept: [sub-01_ses-M000]
#   reject: [sub-02_ses-M000]

# Your own scikit-learn classifier, to compare with the papers:
# methods:
#   forest: {estimator: sklearn.ensemble.RandomForestClassifier, blocks: [gm_neuromorphometrics]}

# atlases: [aal]
# evaluation: {folds: 5, repeats: 5}
# seed: 0
