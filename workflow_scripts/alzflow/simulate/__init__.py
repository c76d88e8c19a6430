"""An ADNI-shaped download with a known truth. It shares no description with the readers."""
