"""A small shop, and ways of saving rows."""

import csv
import io
import zipfile

import openpyxl

CATALOG = [
    ["item_id", "name", "category", "description", "price"],
    ["007", "Café crème", "Coffee", 'Mild, in a 12" tin', "3.49"],
    ["12", "Thé à la menthe", "Tea", "Première qualité", "12.5"],
    ["13", "Müsli für Bären", "Cereal", "Two\nlines", "1299.99"],
]
CLICKS = [
    ["user_id", "item_id", "timestamp"],
    ["u1", "007", "2024-03-05T10:15:00"],
    ["u1", "12", "2024-03-14T18:00:30"],
    ["02", "13", "2024-03-20T07:45:10"],
]


def as_csv(rows, **dialect):
    written = io.StringIO()
    csv.writer(written, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return written.getvalue()


def as_workbook(**sheets):
    book, written = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(written)
    return written.getvalue()


def as_zip(members):
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return written.getvalue()
