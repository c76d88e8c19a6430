"""Gather the accepted scans' features into one block."""

from alzflow.features.blocks import write_scan_block

run = write_scan_block
