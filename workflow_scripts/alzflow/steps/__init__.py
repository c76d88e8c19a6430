"""One short entry point per rule."""
