"""Final models as plain arrays, and their use on another study."""
