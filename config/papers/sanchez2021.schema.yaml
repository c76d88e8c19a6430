$schema: https://json-schema.org/draft/2020-12/schema
description: The settings under `sanchez2021:`
type: object
additionalProperties: false
properties:
  blocks: {type: [array, "null"], minItems: 1, uniqueItems: true, items: {type: string}}
  ages:
    type: [array, "null"]
    minItems: 2
    maxItems: 2
    items: {type: number, minimum: 0, maximum: 130}
  need_csf: {type: boolean}
  max_missing: {type: number, minimum: 0, exclusiveMaximum: 1}
  searches: {type: integer, minimum: 1, maximum: 10000}
  search:
    type: object
    additionalProperties: false
    properties:
      size: {type: integer, minimum: 1, maximum: 50}
      population: {type: integer, minimum: 2, maximum: 500}
      generations:
        type: array
        minItems: 2
        maxItems: 2
        items: {type: integer, minimum: 1, maximum: 2000}
      goal: {type: number, exclusiveMinimum: 0, maximum: 1}
      folds: &folds {type: integer, minimum: 2, maximum: 20}
      c: &positive {type: number, exclusiveMinimum: 0, maximum: 1000}
      gamma: *positive
      sample: &sample {type: integer, minimum: 10, maximum: 5000}
  selection:
    type: object
    additionalProperties: false
    properties:
      top: {type: integer, minimum: 1, maximum: 500}
      repeats: {type: integer, minimum: 1, maximum: 100}
      tolerance: {type: number, minimum: 0, maximum: 1}
  svm:
    type: object
    additionalProperties: false
    properties:
      c: {type: array, minItems: 1, maxItems: 30, items: *positive}
  inner_folds: *folds
  published:
    type: object
    additionalProperties: false
    properties:
      blind_share: {type: number, exclusiveMinimum: 0, maximum: 0.5}
      folds: *folds
      sample: *sample
