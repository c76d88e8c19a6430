"""The CSV tables of a simulated download."""
