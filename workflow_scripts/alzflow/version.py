"""The release. It stands apart from `__init__`, which is part of every step's code hash."""

VERSION = "0.3.0"
