"""FDG-PET, from its frames to uptake ratios on the same visit's T1."""
