$schema: https://json-schema.org/draft/2020-12/schema
description: The settings under `xiao2017:`
type: object
additionalProperties: false
properties:
  blocks:
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: string
      not: {enum: [intensity]}
      description: This paper takes vbm and tables of features, and not intensity.
  vbm:
    type: object
    additionalProperties: false
    properties:
      smoothing_mm: {type: number, minimum: 0, maximum: 30}
      p: &probability {type: number, exclusiveMinimum: 0, maximum: 1}
      p_by_task:
        type: object
        propertyNames:
          description: A task is named by its diagnoses, as in `AD vs CN`.
          pattern: . vs .
        additionalProperties: *probability
      fdr: *probability
      clusters: {type: integer, minimum: 1, maximum: 100}
      covariates:
        type: array
        uniqueItems: true
        items: {enum: [icv, sex, age, education]}
  selection:
    type: object
    additionalProperties: false
    properties:
      k:
        type: array
        minItems: 1
        maxItems: 20
        uniqueItems: true
        items: {type: integer, minimum: 0}
      c: {type: number, exclusiveMinimum: 0, maximum: 1000}
  svm:
    type: object
    additionalProperties: false
    properties:
      c: &grid
        type: array
        minItems: 1
        maxItems: 30
        items: {type: number, exclusiveMinimum: 0, maximum: 1000000}
      gamma: *grid
  pca_variance: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  polynomial_degree: {type: integer, minimum: 1, maximum: 5}
  inner_folds: {type: integer, minimum: 2, maximum: 20}
  published:
    type: object
    additionalProperties: false
    properties:
      folds: {type: integer, minimum: 2, maximum: 100}
      repeats: {type: integer, minimum: 1, maximum: 100}
