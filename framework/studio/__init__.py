"""The studio: a page on this machine in which to play, analyse and edit a game."""
