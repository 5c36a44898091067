"""The figures, drawn as SVG at the size they have on a printed page."""
