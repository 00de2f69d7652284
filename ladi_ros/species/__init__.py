"""Micrograph to pores, features and species."""
