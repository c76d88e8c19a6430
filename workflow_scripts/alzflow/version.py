"""The release. It stands apart from `__init__`, which is part of every step's code hash."""

VERSION = "0.5.0"
# The releases that measure a scan as this one does, and whose models of scans `predict` therefore
# applies. A release that changes what is measured starts again from `{VERSION}`.
MEASURING_ALIKE = {VERSION}
