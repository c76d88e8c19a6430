"""A sheet or a BIDS folder to visits and scans."""
