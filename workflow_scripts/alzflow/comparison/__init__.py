"""All methods on the same people and folds, and the audit of what they score by chance."""
