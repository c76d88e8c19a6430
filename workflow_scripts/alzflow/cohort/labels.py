"""Participants' identifiers as BIDS labels, which are safe in any file name."""

import hashlib
import re

LONGEST_IDENTIFIER = 100


def bids_label(identifier: str) -> str:
    """An alphanumeric identifier itself; any other's letters and digits, `x`, and a digest.

    The label depends on nobody else, so adding a participant never renames a derivative.
    """
    kept = re.sub("[^0-9A-Za-z]", "", identifier)
    if kept == identifier:
        return identifier
    return f"{kept[:32]}x{hashlib.sha256(identifier.encode()).hexdigest()[:10]}"
