"""A scan to maps, labels and quality measures."""
