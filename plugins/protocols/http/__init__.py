"""http and https, through requests."""
