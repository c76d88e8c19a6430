$schema: https://json-schema.org/draft/2020-12/schema
description: The settings under `huang2017:`
type: object
additionalProperties: false
properties:
  blocks: {type: array, minItems: 1, maxItems: 1, items: {enum: [intensity]}}
  months:
    description: The months must include 0, the baseline.
    type: array
    maxItems: 16
    uniqueItems: true
    contains: {const: 0}
    items: &month {type: integer, minimum: 0, maximum: 600}
  landmark_month: *month
  conversion_months: &span {type: integer, minimum: 1, maximum: 600}
  t_s: &threshold {type: number, minimum: 0, exclusiveMaximum: 1}
  t_h: *threshold
  w: &width {type: integer, minimum: 1, maximum: 21}
  sweeps:
    type: object
    additionalProperties: false
    properties:
      t_s: &thresholds {type: array, maxItems: 12, uniqueItems: true, items: *threshold}
      t_h: *thresholds
      w: {type: array, maxItems: 12, uniqueItems: true, items: *width}
  inner_folds: &inner {type: integer, minimum: 2, maximum: 20}
  c:
    type: object
    additionalProperties: false
    properties:
      voxel: &c {type: number, minimum: 0.0001, maximum: 10}
      patch: *c
      image: *c
  published:
    type: object
    additionalProperties: false
    properties:
      folds: {type: integer, minimum: 2, maximum: 100}
      inner_folds: *inner
      conversion_months: *span
      gap_months: *span
