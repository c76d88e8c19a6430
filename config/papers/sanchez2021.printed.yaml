# The figures printed in Sánchez-Reyna et al. 2021, doi:10.3390/healthcare9080971, measured by its
# authors on ADNI. Its fractions are percentages here. Its "AUC" equals the mean of sensitivity and
# specificity, and is listed as balanced_accuracy. Its models m1 and m2 are those of D1 and D2.

# Section 3.2: all 106 people (52 with MCI and 36 controls), of whom 103 had a baseline visit
people:
  AD: {n: 18}
  MCI+CN: {n: 88}

# Table 4, and section 3.4 for C
models:
  AD vs MCI+CN:
    D1: {features: [MMSE, CDRSB], offered: 927, c: 1}
    D2: {features: [CDGLOBAL, CDRSB], offered: 904, c: 10}

metrics: [balanced_accuracy, specificity, sensitivity, accuracy]

# Table 5 (GA-SVM) and Table 6 (the blind test)
scores:
  AD vs MCI+CN:
    D1:
      GA-SVM: [87.63, 98.11, 77.15, 94.33]
      GA-SVM, training: [90.79, 98.82, 82.76, 96.31]
      GA-SVM, blind test: [100, 100, 100, 100]
      GA-SVM, blind test, training: [92.31, 100, 84.61, 97.59]
    D2:
      GA-SVM, blind test: [100, 100, 100, 100]
      GA-SVM, blind test, training: [90.88, 97.14, 84.61, 95.18]

# Table 5's "Error": the standard deviation over its five folds
errors:
  AD vs MCI+CN:
    D1:
      GA-SVM: [10.24, 3.07, 19.57, 4.44]
      GA-SVM, training: [4.37, 1.56, 8.90, 1.85]
