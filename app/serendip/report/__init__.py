"""Words and draws an analysis: one document, written as HTML, PDF, Word, Excel or a bundle."""
