"""One folder per paper: its analysis and, apart from it, its outputs."""
