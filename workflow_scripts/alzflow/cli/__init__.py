"""The `alzflow` command."""
