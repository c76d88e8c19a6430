# Every default. A study's config.yaml overrides these; README.md here explains each key.
# Each paper's defaults are in papers/.

cohort:
  adni: null
  sheet: null
  bids: null
  columns: {}
  blocks: {}
  participants: null
  phases: null
  field_strength: null
  amyloid: null
  csf_source: null
  freesurfer_version: null
  freesurfer: null
  genotypes: null
  genome_build: null
  measured_with: {}
  undiagnosed: false
  analyze_axes: null

qc:
  accept: []
  reject: []

imaging:
  engine: greedy
  resolution_mm: 1.5
  seed: 1

pet:
  reference: pons
  scanner_fwhm_mm: 6

longitudinal:
  voxel_mm: 1
  full_chain: false

run_freesurfer:
  program: null
  options: []

atlases: []
custom_atlases: {}
atlas_dir: null

radiomics: false

texture:
  engine: builtin
  planes:
    axial: [-18, 20]
    coronal: [-30, -22, -14]
  grey_levels: 32
  distances: [1, 2, 3, 4, 5]
  gabor:
    window: 3
    sigma: 1.0
    frequencies: [0.5, 0.25, 0.125, 0.1]

tasks: null

evaluation:
  folds: null
  repeats: null
  confounds: [field_strength, phase]
  hold_out_sites: false
  combat: false

methods: {}

compare:
  tasks: null
  methods: null
  conversion_months: 24

audit:
  task: null
  methods: null
  permutations: 20

predict:
  papers: null
  models: []
  prevalence: null
  unrelated_identifiers: false
  any_release: false

seed: 0
