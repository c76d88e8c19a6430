"""Huang et al. 2017: longitudinal voxels, classified in a hierarchy."""
