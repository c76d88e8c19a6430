# The figures printed in Sheng et al. 2022, doi:10.1038/s41598-022-06444-9, measured by its
# authors on ADNI. Scores are percentages. The paper's HC is CN here.

# Table 1. Age is the mean and the range, and education the mean.
people:
  CN: {n: 25, sex: "15 M, 10 F", age: "73.44 [65.1–84.9]", education: "17.12"}
  EMCI: {n: 25, sex: "14 M, 11 F", age: "71.04 [61.9–82.3]", education: "16.04"}
  LMCI: {n: 25, sex: "15 M, 10 F", age: "73.47 [55.0–91.4]", education: "16.64"}
  AD: {n: 25, sex: "16 M, 9 F", age: "76.44 [55.9–90.3]", education: "15.80"}

# Accuracy from Tables 2 and 3; sensitivity and specificity from the last rows of Table 5
metrics: [accuracy, sensitivity, specificity]
scores:
  EMCI vs CN:
    snp: {joint selection: [50]}
    thickness+volume: {joint selection: [82]}
    snp+thickness+volume:
      joint selection: [82, 80, 84]
      joint selection, KNN: [80]
      joint selection, tree: [70]
      joint selection, ensemble: [72]
  LMCI vs CN:
    snp: {joint selection: [50]}
    thickness+volume: {joint selection: [82]}
    snp+thickness+volume:
      joint selection: [86, 88, 84]
      joint selection, KNN: [86]
      joint selection, tree: [70]
      joint selection, ensemble: [72]
  AD vs CN:
    snp: {joint selection: [58]}
    thickness+volume: {joint selection: [98]}
    snp+thickness+volume:
      joint selection: [98, 100, 96]
      joint selection, KNN: [96]
      joint selection, tree: [92]
      joint selection, ensemble: [94]
  LMCI vs EMCI:
    snp: {joint selection: [52]}
    thickness+volume: {joint selection: [74]}
    snp+thickness+volume:
      joint selection: [80, 88, 72]
      joint selection, KNN: [76]
      joint selection, tree: [76]
      joint selection, ensemble: [66]
  AD vs EMCI:
    snp: {joint selection: [46]}
    thickness+volume: {joint selection: [90]}
    snp+thickness+volume:
      joint selection: [88, 88, 88]
      joint selection, KNN: [82]
      joint selection, tree: [88]
      joint selection, ensemble: [86]
  AD vs LMCI:
    snp: {joint selection: [40]}
    thickness+volume: {joint selection: [70]}
    snp+thickness+volume:
      joint selection: [72, 72, 72]
      joint selection, KNN: [72]
      joint selection, tree: [74]
      joint selection, ensemble: [74]

# Table 4: the regions chosen in all five folds
regions:
  EMCI vs CN: [LHippVol, LAmygVol, RPrecentral]
  LMCI vs CN: [LHippVol, LLingual]
  AD vs CN: [LHippVol, RHippVol, RCuneus, LInfParietal]
  LMCI vs EMCI: [RPrecentral]
  AD vs EMCI: [RPrecentral]
  AD vs LMCI: [LInfParietal]

# The same regions under FreeSurfer's names, for Figure 3
region_names:
  LHippVol: Left-Hippocampus
  RHippVol: Right-Hippocampus
  LAmygVol: Left-Amygdala
  RPrecentral: rh_precentral
  LLingual: lh_lingual
  RCuneus: rh_cuneus
  LInfParietal: lh_inferiorparietal

# From the text. It names APOE for AD against HC, and CR1 and SORCS1 for "the diagnosis of MCI".
genes:
  EMCI vs CN: [CR1, SORCS1]
  LMCI vs CN: [CR1, SORCS1]
  AD vs CN: [APOE]
