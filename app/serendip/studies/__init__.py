"""The life of a study: draft, launch, pause, close, and who works on it."""
