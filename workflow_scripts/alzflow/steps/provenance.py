"""Record the settings, software and inputs behind one folder of results."""

from alzflow.report.provenance import write_provenance

run = write_provenance
