"""Maps to feature blocks."""
