"""Drawing a search: its record is replayed, folded to a readable size, and then drawn."""
