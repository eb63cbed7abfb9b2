"""Typed rules to C."""
