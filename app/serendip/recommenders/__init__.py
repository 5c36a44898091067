"""The algorithms of a study: a frozen model built from a click log, and the arms that serve from it."""
