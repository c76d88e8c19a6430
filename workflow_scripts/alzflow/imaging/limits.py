"""The sizes within which an image is read."""

MAX_VOXELS = 512**3
MAX_VOXEL_MM = 6.0
FIELD_OF_VIEW_MM = (80, 600)
