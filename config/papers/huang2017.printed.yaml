# The figures printed in Huang et al. 2017, doi:10.1038/srep39880, measured by its authors on
# ADNI1. Scores are percentages, its AUCs included. The paper's MCInc is MCIs here.

# Table 1
people:
  MCIc: {n: 70, sex: "42 M, 28 F", age: 74.26 ± 7.55, mmse: 26.46 ± 1.76}
  MCIs: {n: 61, sex: "32 M, 29 F", age: 75.85 ± 6.49, mmse: 27.05 ± 1.78}

# Table 2: converters, by the month that ends their interval
conversions: {6: 11, 12: 28, 18: 17, 24: 7, 36: 7}

# Table 3: people, by month
visits:
  MCIc: {0: 70, 6: 61, 12: 65, 18: 52, 24: 52, 36: 31, 48: 8}
  MCIs: {0: 61, 6: 55, 12: 49, 18: 30, 24: 27, 36: 12, 48: 1}

# Table 4
settings: {t_s: 0.65, t_h: 0.5, w: 5}

metrics: [accuracy, sensitivity, specificity, auc]
scores:
  MCIc vs MCIs:
    intensity:
      # Table 5
      hierarchy, t_s = 0.5: [55.1, 62.0, 55.9]
      hierarchy, t_s = 0.55: [56.3, 67.6, 45.3]
      hierarchy, t_s = 0.6: [62.1, 64.2, 51.4]
      hierarchy, t_s = 0.65: [79.3, 87.7, 73.1]
      # Table 6
      hierarchy, t_h = 0: [73.8, 83.8, 62.3]
      hierarchy, t_h = 0.5: [79.3, 87.7, 73.1]
      hierarchy, t_h = 0.55: [74.6, 85.0, 62.7]
      hierarchy, t_h = 0.6: [78.0, 84.1, 71.1]
      hierarchy, t_h = 0.65: [76.5, 83.8, 68.7]
      # Table 7
      hierarchy, w = 1: [74.0, 86.8, 65.1]
      hierarchy, w = 3: [74.0, 79.7, 69.2]
      hierarchy, w = 5: [79.3, 87.7, 73.1]
      hierarchy, w = 7: [76.3, 86.2, 69.0]
      hierarchy, w = 9: [76.3, 90.2, 63.2]
      hierarchy, w = 11: [74.8, 92.8, 49.3]
      # Tables 8 and 9. The paper gives one result for its tuning and for the values of Table 4.
      hierarchy: &proposed [79.4, 86.5, 78.2, 81.2]
      hierarchy, untuned: *proposed
      hierarchy, baseline visit: [71.7, 69.9, 77.7, 75.4]
      single classifier: [64.9, 54.9, 78.0, 71.2]
