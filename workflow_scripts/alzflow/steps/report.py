"""Write the page that can be shared."""

from alzflow.report.page import write_report

run = write_report
