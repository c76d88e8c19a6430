"""From raw scans and tables to the results of Alzheimer's classification papers."""
