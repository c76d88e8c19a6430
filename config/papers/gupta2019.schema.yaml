$schema: https://json-schema.org/draft/2020-12/schema
description: The settings under `gupta2019:`
type: object
additionalProperties: false
properties:
  blocks:
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: string
      not: {enum: [vbm, intensity]}
      description: This paper takes tables of features, such as gm_brainnetome, and no voxels.
  conversion_months: {type: integer, minimum: 1, maximum: 240}
  embedding:
    type: object
    additionalProperties: false
    properties:
      max_columns: {type: integer, minimum: 0}
      trees: {type: integer, minimum: 1, maximum: 300}
      depth: {type: integer, minimum: 1, maximum: 7}
      weights:
        <<: &candidates {type: array, minItems: 1, maxItems: 30, uniqueItems: true}
        items: {type: number, exclusiveMinimum: 0, maximum: 100}
  ranks:
    <<: *candidates
    items: {type: integer, minimum: 1, maximum: 500}
  svm:
    type: object
    additionalProperties: false
    properties:
      kernel: {enum: [rbf, poly, sigmoid]}
      degree: {type: integer, minimum: 1, maximum: 5}
      c:
        <<: *candidates
        items: {type: number, exclusiveMinimum: 0, maximum: 1000}
      gamma:
        <<: *candidates
        items: {type: number, exclusiveMinimum: 0, maximum: 100}
  inner_folds: &folds {type: integer, minimum: 2, maximum: 20}
  published:
    type: object
    additionalProperties: false
    properties:
      parts: *folds
      repeats: {type: integer, minimum: 1, maximum: 100}
      folds: *folds
