$schema: https://json-schema.org/draft/2020-12/schema
description: A study's settings. Each paper adds one key, whose schema is in papers/.
type: object
additionalProperties: false
properties:
  cohort:
    type: object
    additionalProperties: false
    properties:
      sheet: &optional_text {type: [string, "null"], minLength: 1}
      bids: *optional_text
      adni: *optional_text
      columns:
        type: object
        additionalProperties: false
        properties:
          participant: &text {type: string, minLength: 1}
          diagnosis: *text
          month: *optional_text
          age: *optional_text
          sex: *optional_text
          education: *optional_text
          handedness: *optional_text
          icv: *optional_text
          site: *optional_text
          t1: *optional_text
          pet: *optional_text
          freesurfer: *optional_text
      blocks:
        type: object
        propertyNames:
          description: >-
            A name has up to 40 lower-case letters, digits and _, starts with a letter, and is
            none of visits, vbm, intensity and intensity_baseline.
          pattern: ^(?!(visits|vbm|intensity(_baseline)?)$)[a-z][a-z0-9_]{0,39}$(?!\n)
        additionalProperties: {type: array, minItems: 1, items: *text}
      participants: *optional_text
      phases:
        type: [array, "null"]
        minItems: 1
        items: {enum: [ADNI1, ADNIGO, ADNI2, ADNI3, ADNI4]}
      field_strength: {enum: [1.5, 3, null]}
      amyloid: {enum: [positive, negative, null]}
      csf_source: *optional_text
      freesurfer_version: *optional_text
      freesurfer: *optional_text
      genotypes: {type: [array, "null"], items: *text}
      genome_build: {enum: [hg18, hg19, hg38, null]}
      measured_with: {type: object, propertyNames: {type: string}, additionalProperties: *text}
      undiagnosed: {type: boolean}
      analyze_axes:
        type: [string, object, "null"]
        description: &axes_rule >-
          Write three letters, such as ASL or LAS: one of L and R, one of A and P, and one of
          S and I, in the order of the stored axes.
        pattern: &axes_pattern ^(?=.*[LRlr])(?=.*[APap])(?=.*[SIsi])[A-Za-z]{3}$(?!\n)
        additionalProperties: false
        properties:
          t1: &axes {type: [string, "null"], description: *axes_rule, pattern: *axes_pattern}
          pet: *axes

  qc:
    type: object
    additionalProperties: false
    properties:
      accept: &texts {type: array, items: *text}
      reject: *texts

  imaging:
    type: object
    additionalProperties: false
    properties:
      engine: {enum: [greedy, syn]}
      resolution_mm: {type: number, minimum: 1, maximum: 4}
      # The registration libraries take 0 to mean a seed from the clock.
      seed: {type: integer, minimum: 1, maximum: 2147483647}

  pet:
    type: object
    additionalProperties: false
    properties:
      reference: {enum: [pons, cerebellum, brain]}
      scanner_fwhm_mm: {type: number, minimum: 1, maximum: 8}

  longitudinal:
    type: object
    additionalProperties: false
    properties:
      voxel_mm: {type: number, minimum: 1, maximum: 8}
      full_chain: {type: boolean}

  run_freesurfer:
    type: object
    additionalProperties: false
    properties:
      program: {enum: [freesurfer, fastsurfer, null]}
      options: *texts

  atlases: *texts
  custom_atlases:
    type: object
    propertyNames:
      description: A name has up to 30 lower-case letters and digits, and starts with a letter.
      pattern: ^[a-z][a-z0-9]{0,29}$(?!\n)
    additionalProperties:
      type: object
      additionalProperties: false
      required: [image, labels, template]
      properties: {image: *text, labels: *text, template: *text}
  atlas_dir: *optional_text

  radiomics: {type: boolean}

  texture:
    type: object
    additionalProperties: false
    properties:
      engine: {enum: [builtin, pyradiomics]}
      planes:
        type: object
        additionalProperties: false
        properties:
          axial: {type: array, maxItems: 50, items: {type: number, minimum: -50, maximum: 70}}
          coronal: {type: array, maxItems: 50, items: {type: number, minimum: -100, maximum: 65}}
      grey_levels: {type: integer, minimum: 2, maximum: 256}
      distances:
        type: array
        minItems: 1
        maxItems: 20
        uniqueItems: true
        items: {type: integer, minimum: 1, maximum: 20}
      gabor:
        type: object
        additionalProperties: false
        properties:
          window: {type: integer, minimum: 3, maximum: 31}
          sigma: {type: number, exclusiveMinimum: 0, maximum: 20}
          frequencies:
            type: array
            minItems: 1
            maxItems: 20
            uniqueItems: true
            items: {type: number, exclusiveMinimum: 0, maximum: 0.5}

  tasks: &tasks
    type: [array, "null"]
    minItems: 1
    maxItems: 100
    items: {type: array, minItems: 2, maxItems: 10, uniqueItems: true, items: *text}

  evaluation:
    type: object
    additionalProperties: false
    properties:
      folds: {type: [integer, "null"], minimum: 2, maximum: 100}
      repeats: {type: [integer, "null"], minimum: 1, maximum: 100}
      confounds: {type: array, uniqueItems: true, items: {enum: [field_strength, phase]}}
      hold_out_sites: {type: boolean}
      combat: {type: [boolean, array], minItems: 1, uniqueItems: true, items: *text}

  methods:
    type: object
    maxProperties: 50
    propertyNames:
      description: A name has up to 30 lower-case letters, digits and _, and starts with a letter.
      pattern: ^[a-z][a-z0-9_]{0,29}$(?!\n)
    additionalProperties:
      type: object
      additionalProperties: false
      required: [estimator, blocks]
      properties:
        estimator: *text
        blocks: {type: array, minItems: 1, uniqueItems: true, items: *text}
        parameters: {type: object, propertyNames: {type: string}}
        grid:
          type: object
          propertyNames: {type: string}
          additionalProperties: {type: array, minItems: 1}

  compare:
    type: object
    additionalProperties: false
    properties:
      tasks: *tasks
      methods: &method_names {type: [array, "null"], minItems: 1, uniqueItems: true, items: *text}
      conversion_months: {type: integer, minimum: 1, maximum: 240}

  audit:
    type: object
    additionalProperties: false
    properties:
      task: {type: [array, "null"], minItems: 2, maxItems: 10, uniqueItems: true, items: *text}
      methods: *method_names
      permutations: {type: integer, minimum: 1, maximum: 10000}

  predict:
    type: object
    additionalProperties: false
    properties:
      papers: *method_names
      models: *texts
      prevalence:
        type: [number, object, "null"]
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        propertyNames: {type: string}
        additionalProperties: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      unrelated_identifiers: {type: boolean}
      any_release: {type: boolean}

  seed: {type: integer, minimum: 0, maximum: 2147483647}
