"""Write the report, and the tables and the figure that open it."""

from alzflow.report.page import write_report

run = write_report
