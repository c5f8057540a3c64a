"""What the browser sends that may change a site's data."""
