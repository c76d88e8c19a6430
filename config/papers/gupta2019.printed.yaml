# The figures printed in Gupta et al. 2019, doi:10.3389/fncom.2019.00072, measured by its authors
# on ADNI. The paper's HC is CN here, and a task names its more affected class first.

# Table 2
people:
  AD:
    n: 38
    sex: "22 M, 16 F"
    age: 77.15 ± 6.88
    mmse: 21.21 ± 4.45
    faq: 17.42 ± 6.92
    weight_kg: 73.90 ± 13.18
    gdtotal: 1.68 ± 1.52
  MCIs:
    n: 36
    sex: "26 M, 10 F"
    age: 74.22 ± 5.65
    mmse: 26.91 ± 2.43
    faq: 3.80 ± 4.06
    weight_kg: 78.44 ± 14.64
    gdtotal: 1.58 ± 1.58
  MCIc:
    n: 46
    sex: "29 M, 17 F"
    age: 76.71 ± 7.71
    mmse: 26.19 ± 2.79
    faq: 7 ± 5.90
    weight_kg: 73.51 ± 13.17
    gdtotal: 1.63 ± 1.50
  CN:
    n: 38
    sex: "25 M, 13 F"
    age: 76.68 ± 5.01
    mmse: 29.05 ± 1.23
    faq: 0.315 ± 1.02
    weight_kg: 74.43 ± 14.38
    gdtotal: 0.86 ± 1.12

# Table 3
tuning:
  AD vs CN: {c: 7, gamma: 0.00316227766017, score: 0.98742}
  AD vs MCIs: {c: 5, gamma: 0.01, score: 0.96207}
  AD vs MCIc: {c: 6, gamma: 0.004, score: 0.92201}
  MCIc vs MCIs: {c: 9, gamma: 0.001, score: 0.94782}
  MCIc vs CN: {c: 4, gamma: 0.001, score: 0.94036}
  MCIs vs CN: {c: 9, gamma: 0.001, score: 0.93103}

# Table 4, in percent. The paper gives kappa as a fraction with two decimals.
metrics: [auc, accuracy, sensitivity, specificity, ppv, f1, kappa]
scores:
  AD vs CN:
    apoe: {RBF SVM: [90.83, 88.96, 90.91, 89.46, 86.92, 87.33, 79]}
    csf: {RBF SVM: [91.54, 91.3, 88.48, 91.67, 90.91, 93.15, 82]}
    gm_brainnetome: {RBF SVM: [93.33, 92.5, 100, 89.74, 88.47, 92.86, 85]}
    pet_brainnetome: {RBF SVM: [92.5, 92.56, 89.74, 90, 93.62, 91.63, 84]}
    apoe+csf+gm_brainnetome+pet_brainnetome:
      RBF SVM: [98.33, 98.42, 100, 96.47, 97.89, 98.42, 93]
  MCIc vs MCIs:
    apoe: {RBF SVM: [91.21, 92, 86.67, 100, 100, 92.86, 83]}
    csf: {RBF SVM: [87.73, 88, 85.71, 90.91, 92.31, 88.89, 75]}
    gm_brainnetome: {RBF SVM: [86.54, 85.43, 84.55, 83.92, 86.96, 81.82, 69]}
    pet_brainnetome: {RBF SVM: [90.38, 89, 100, 85, 76.92, 86.96, 76]}
    apoe+csf+gm_brainnetome+pet_brainnetome:
      RBF SVM: [93.59, 94.86, 100, 88.71, 89.62, 91.67, 86]
  AD vs MCIs:
    apoe: {RBF SVM: [90, 89.96, 100, 82.73, 84, 88.89, 75]}
    csf: {RBF SVM: [94.17, 93.33, 91.3, 100, 86.67, 92.86, 86]}
    gm_brainnetome: {RBF SVM: [88.33, 87.67, 82.61, 86.49, 73.33, 84.62, 73]}
    pet_brainnetome: {RBF SVM: [89.17, 90, 89.96, 91.73, 89.96, 88.89, 75]}
    apoe+csf+gm_brainnetome+pet_brainnetome:
      RBF SVM: [96.83, 96.65, 100, 91.67, 93.33, 96.55, 91]
  AD vs MCIc:
    apoe: {RBF SVM: [88.89, 88.46, 77.78, 94.12, 87.2, 82.35, 71]}
    csf: {RBF SVM: [89.58, 86.39, 86.92, 90, 87.5, 88.67, 73]}
    gm_brainnetome: {RBF SVM: [84.52, 80.36, 80.77, 81.82, 80, 78.26, 69]}
    pet_brainnetome: {RBF SVM: [84.03, 80.77, 66.67, 88.24, 75, 70.59, 65]}
    apoe+csf+gm_brainnetome+pet_brainnetome:
      RBF SVM: [94.64, 92.26, 91.67, 92.86, 91.67, 91.67, 84]
  MCIc vs CN:
    apoe: {RBF SVM: [87.5, 87.12, 82.64, 87.5, 86.67, 92.33, 73]}
    csf: {RBF SVM: [94.05, 92.31, 91.67, 90.44, 92.26, 95.22, 83]}
    gm_brainnetome: {RBF SVM: [89.58, 88.46, 90.91, 86.67, 83.33, 86.96, 76]}
    pet_brainnetome: {RBF SVM: [91.07, 87.5, 88.46, 100, 82.35, 85.71, 76]}
    apoe+csf+gm_brainnetome+pet_brainnetome:
      RBF SVM: [96.43, 94.13, 94.75, 100, 100, 96.72, 88]
  MCIs vs CN:
    apoe: {RBF SVM: [90.83, 87.08, 86.96, 92.86, 86.67, 89.66, 72]}
    csf: {RBF SVM: [92.5, 90.47, 100, 72.73, 80, 88.89, 73]}
    gm_brainnetome: {RBF SVM: [91.27, 90.16, 98.26, 86.67, 90.91, 92, 71]}
    pet_brainnetome: {RBF SVM: [89.68, 87.3, 92.31, 80, 85.71, 88.89, 73]}
    apoe+csf+gm_brainnetome+pet_brainnetome:
      RBF SVM: [95.24, 95.65, 100, 88.89, 93.33, 96.55, 90]
