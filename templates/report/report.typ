// The document arrives as JSON. Its strings are placed as values and never evaluated.
#let report = json(bytes(sys.inputs.data))
#let accent = rgb("#0b4f8a")

#let styled(spans) = for (words, style, target) in spans {
  if style == "italic" { emph(words) }
  else if style == "bold" { strong(words) }
  else if style == "raised" { super(typographic: false, size: 0.7em, words) }
  else if style == "reference" and target != "" { link(label(target), words) }
  else { words }
}

#set document(title: report.title)
#set text(font: ("Libertinus Serif", "Noto Serif CJK SC", "Noto Sans CJK SC"), size: 10.5pt, lang: "en", region: "gb", ligatures: false)
#set par(leading: 0.62em, spacing: 0.95em)
#set list(spacing: 0.75em, indent: 2pt)
#set page(
  paper: "a4",
  margin: (x: (210mm - 468pt) / 2, y: 21mm),
  numbering: "1",
  header-ascent: 45%,
  header: text(size: 9pt, weight: "bold", fill: rgb("#8a4500"), report.warning),
)
#show regex("\\b[A-Z][a-z]{2}-CF\\b"): box // the algorithms' names do not break at their hyphen
#show heading.where(level: 1): set text(size: 14pt, fill: accent)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading: set block(above: 1.5em, below: 0.8em)

#let caption(item) = block(sticky: true, below: 7pt, text(size: 10.5pt)[
  #strong(item.label)#label(item.key) \ #emph(styled(item.title))
])

#let note(item) = if item.note != () {
  set par(leading: 0.55em)
  text(size: 9pt, number-width: "proportional")[_Note._ #styled(item.note)]
}

#let continued(item) = context if here().page() > locate(label(item.key)).page() {
  place(bottom, dy: -5pt, text(size: 9pt)[#strong(item.label) (continued)])
}

#let grid-of(item) = {
  set text(size: item.font_size * 1pt, number-width: "tabular")
  set par(leading: 0.42em)
  let count = item.header.len()
  let spanners = item.spanners.map(((words, span)) => table.cell(
    colspan: span, align: center + bottom, inset: (bottom: 0pt),
    if words != () { block(width: 100%, inset: (bottom: 3.5pt), stroke: (bottom: 0.4pt), styled(words)) },
  ))
  let rows = item.rows.zip(item.indents)
  // A page never ends within the rows that an empty cell in the first column spans.
  let tie(rows) = table.cell(rowspan: rows, breakable: false, inset: 0pt, none)
  table(
    columns: (0pt, ..item.widths.map(width => width * 1fr)),
    align: (left, ..item.flush_right.map(flush => if flush { right } else { left })),
    stroke: none,
    inset: (x: 3.5pt, y: 3.2pt),
    table.header(
      table.cell(colspan: count + 1, inset: 0pt, continued(item)),
      table.hline(stroke: 0.8pt),
      tie(if spanners == () { 1 } else { 2 }),
      ..spanners,
      ..item.header.map(words => table.cell(align: bottom, styled(words))),
      table.hline(stroke: 0.4pt),
    ),
    ..for (place, (row, indents)) in rows.enumerate() {
      if row.len() == 1 {
        // A subheader is never left alone at the foot of a page, and returns on the next.
        (table.header(level: 2, table.cell(colspan: count + 1, inset: (top: 5pt), emph(styled(row.first())))),)
      } else {
        if item.ties.at(place) > 0 { (tie(item.ties.at(place)),) }
        row.zip(indents).map(((words, indent)) => table.cell(inset: (left: 3.5pt + indent * 1pt), styled(words)))
      }
    },
    table.hline(stroke: 0.8pt),
    table.cell(colspan: count, align: left, inset: (x: 0pt, top: 6pt, bottom: 0pt), note(item)),
  )
}

#let exhibit(item, body, breakable: false) = block(
  width: 100%, above: 1.5em, below: 1.5em, breakable: breakable, { caption(item); body },
)

#block(below: 10pt, text(size: 20pt, weight: "bold", report.title))
#text(fill: luma(80), styled(report.subtitle))

#for (before, item) in ((:), ..report.blocks).windows(2) {
  if item.kind == "Heading" {
    if item.level == 1 { place.flush() }
    heading(level: item.level, styled(item.text))
  } else if item.kind == "Paragraph" and item.role == "reference" {
    par(hanging-indent: 2em, text(size: 10pt, styled(item.text)))
  } else if item.kind == "Paragraph" {
    par(styled(item.text))
  } else if item.kind == "Bullets" {
    list(..item.items.map(styled))
  } else if item.kind == "Code" {
    block(fill: luma(245), inset: 7pt, width: 100%, raw(item.text, block: true))
  } else if item.kind == "Table" {
    if item.breakable { place.flush() } // or a figure could come between its parts
    exhibit(item, grid-of(item), breakable: item.breakable)
  } else {
    let picture = image(bytes(item.svg), format: "svg", width: item.width * 1pt, alt: item.alt)
    let drawn = exhibit(item, { picture; block(above: 6pt, note(item)) })
    // Text fills the page that a tall figure does not fit on.
    let side = if before.at("breakable", default: false) { bottom } else { auto }
    if item.tall { place(side, float: true, clearance: 1.8em, align(left, drawn)) } else { drawn }
  }
}
