$schema: https://json-schema.org/draft/2020-12/schema
description: The settings under `sheng2022:`
type: object
additionalProperties: false
properties:
  blocks: {type: [array, "null"], minItems: 1, uniqueItems: true, items: {type: string}}
  skip_regions: {type: array, uniqueItems: true, items: {type: string}}
  covariates:
    type: array
    uniqueItems: true
    items: {enum: [age, sex, handedness, education, icv]}
  snps:
    type: object
    additionalProperties: false
    properties:
      call_rate: &share {type: number, minimum: 0, maximum: 1}
      frequency: {type: number, minimum: 0, maximum: 0.5}
      hardy_weinberg: *share
      keep: {type: [integer, "null"], minimum: 1, maximum: 10000}
  selection:
    type: object
    additionalProperties: false
    properties:
      imaging: &count {type: integer, minimum: 1, maximum: 1000}
      genetic: *count
      gamma1: &fractions
        type: array
        minItems: 1
        maxItems: 10
        items: {type: number, minimum: 0.001, maximum: 1}
      gamma2: *fractions
  c:
    type: array
    minItems: 1
    maxItems: 30
    items: {type: number, exclusiveMinimum: 0, maximum: 10000}
  neighbours: *count
  trees: *count
  inner_folds: {type: integer, minimum: 2, maximum: 20}
  published:
    type: object
    additionalProperties: false
    properties:
      folds: {type: integer, minimum: 2, maximum: 100}
