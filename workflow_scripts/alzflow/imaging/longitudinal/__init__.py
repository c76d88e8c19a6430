"""Every visit of a person as one volume, on a grid and a scale that all scans share."""
