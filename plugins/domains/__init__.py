"""Value domains."""
