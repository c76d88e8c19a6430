# The figures printed in Xiao et al. 2017, doi:10.1155/2017/1952373, measured by its authors
# on ADNI. Scores are percentages. The paper's NC is CN here.

# Table 1
people:
  AD: {n: 54, sex: "22 M, 32 F", age: 75.7 ± 7.1, mmse: 22.8 ± 2.3}
  MCI: {n: 58, sex: "32 M, 26 F", age: 74.8 ± 4.8, mmse: 25.3 ± 1.5}
  CN: {n: 58, sex: "30 M, 28 F", age: 75.2 ± 5.6, mmse: 29.1 ± 1.0}

# Tables 2 to 4: voxels, the peak's x, y and z in MNI space, and its region
clusters:
  AD vs CN:
    - [330608, -30, -10.5, -19.5, Hippocampus]
    - [1565, 1.5, -99, -7.5, Calcarine L]
    - [2315, -16.5, -84, -34.5, Cerebelum Crus2 L]
    - [105, 0, -40.5, -54, Medulla]
    - [890, 1.5, -18, -30, Pons]
    - [2622, 40.5, -87, -34.5, Cerebelum Crus1 R]
    - [61, 4.5, -94.5, 28.5, Occipital Lobe]
    - [1354, 21, -25.5, 73.5, Frontal Lobe]
  MCI vs CN:
    - [1999, 48, -51, -46.5, Cerebellar Tonsil]
    - [9712, -10.5, -103.5, -9, Lingual Gyrus]
    - [173, -13.5, -45, -40.5, Cerebelum_9_L]
    - [107, 10.5, -61.5, -39, Uvula]
    - [25, 3, -45, -34.5, Vermis_10]
    - [232, 18, 51, -3, Frontal Lobe]
    - [52, -19.5, 42, -3, Anterior Cingulate]
    - [370, -1.5, -63, -4.5, Culmen of Vermis]
  AD vs MCI:
    - [24, 1.5, -15, -25.5, Pons]
    - [206, -15, 25.5, -4.5, Frontal Lobe]
    - [58, 37.5, -43.5, 6, Temporal Lobe]
    - [72, 12, 25.5, 10.5, Sub-Lobar]
    - [42, 27, 19.5, 18, Sub-Gyral]
    - [25, 30, -7.5, 27, Extranuclear]
    - [69, 18, -31.5, 28.5, Cingulate Gyrus]
    - [43, -12, -25.5, 16.5, Pulvinar]

# Tables 5 to 8: accuracy for K = 0 to 5. Figures 6 to 9: the K and subset size chosen
selection:
  AD vs CN:
    test: [88.2, 94.2, 91.0, 88.2, 88.2, 85.1]
    training: [82.1, 91.3, 88.4, 86.7, 97.3, 86.7]
    k: 1
    size: 9
  MCI vs CN:
    test: [88.7, 97.0, 91.7, 91.7, 94.3, 91.7]
    training: [90.5, 95.0, 93.7, 93.7, 93.7, 92.5]
    k: 1
    size: 36
  AD vs MCI:
    test: [85.5, 88.2, 91.4, 88.2, 88.2, 88.2]
    training: [87.5, 92.2, 93.6, 92.2, 91, 91]
    k: 2
    size: 8
  AD vs MCI vs CN:
    test: [71.1, 78.9, 80.8, 82.7, 76.0, 75.0]
    training: [73.7, 80.0, 81.7, 85.6, 83.0, 78.9]
    k: 3
    size: 19

# Tables 9 and 10, by features and model
metrics: [accuracy, sensitivity, specificity, ppv, npv]
scores:
  AD vs CN:
    texture: {SVM: [78.57, 75.93, 81.03, 78.85, 78.33]}
    vbm: {SVM: [79.46, 74.07, 84.48, 81.36, 77.78]}
    texture+vbm:
      SVM: [85.71, 79.63, 91.38, 89.58, 82.81]
      PCA: [86.71, 83.33, 87.93, 85.64, 85.26]
      multikernel SVM: [88.39, 85.19, 91.38, 90.20, 86.89]
      covariance SVM-RFE: [92.86, 87.04, 98.28, 97.28, 89.06]
  MCI vs CN:
    texture: {SVM: [83.33, 77.78, 88.89, 87.50, 80.00]}
    vbm: {SVM: [63.88, 55.56, 65.00, 66.67, 61.90]}
    texture+vbm:
      SVM: [86.11, 77.78, 94.44, 93.33, 80.95]
      PCA: [86.11, 85.71, 86.67, 90.00, 81.25]
      multikernel SVM: [91.67, 90.47, 93.33, 95.00, 87.50]
      covariance SVM-RFE: [97.22, 95.23, 100, 100, 93.75]
  AD vs MCI:
    texture: {SVM: [76.47, 94.44, 61.11, 70.83, 91.67]}
    vbm: {SVM: [70.59, 66.67, 77.78, 75, 70]}
    texture+vbm:
      SVM: [79.44, 88.89, 72.22, 76.19, 86.67]
      PCA: [73.53, 81.25, 66.67, 68.42, 80.00]
      multikernel SVM: [79.41, 87.50, 72.22, 73.68, 86.67]
      covariance SVM-RFE: [91.18, 100, 83.33, 84.21, 100]
  AD vs MCI vs CN:
    texture: {SVM: [73.08]}
    vbm: {SVM: [63.46]}
    texture+vbm:
      SVM: [75.00]
      PCA: [69.23]
      multikernel SVM: [79.41]
      covariance SVM-RFE: [85.59]
