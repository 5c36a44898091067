"""The design editor: one page for each part of a design, read-only once the study is launched."""
