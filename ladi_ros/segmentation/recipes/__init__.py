"""Which pen drew it: what is taught about a lot."""
