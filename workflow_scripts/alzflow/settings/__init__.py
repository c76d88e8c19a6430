"""A study's settings: read, merged over the defaults, and validated."""
