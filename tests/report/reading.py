"""Each format read back by a program that is not ours."""

import io
import re
import subprocess
import zipfile

import docx
import lxml.html
import openpyxl

from tests.support.outside import program


def tidy(text):
    return " ".join(str(text).split())


def html_page(content):
    return lxml.html.fromstring(content)


def html_tables(content):
    """By label, the rows of text."""
    return {
        tidy(figure.findtext("figcaption/b")): [
            [tidy(cell.text_content()) for cell in row] for row in figure.iterfind(".//tbody/tr")
        ]
        for figure in html_page(content).iterfind(".//figure")
        if figure.find(".//table") is not None
    }


def word_file(content):
    return docx.Document(io.BytesIO(content))


def workbook(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def pdf_pages(content):
    command = [program("pdftotext"), "-layout", "-", "-"]
    return (
        subprocess.run(command, input=content, capture_output=True, check=True)
        .stdout.decode()
        .split("\f")[:-1]
    )


def pdf_prose(content):
    """In reading order, which a floating figure or a page's header does not interrupt."""
    command = [program("pdfinfo"), "-struct-text", "-"]
    tree = subprocess.run(command, input=content, capture_output=True, check=True).stdout.decode()
    return "".join(re.findall(r'^ *"(.*)"$', tree, re.M))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}


def all_text(format, content):
    if format == "html":
        return html_page(content).body.text_content()
    if format == "pdf":
        return "\n".join(pdf_pages(content))
    if format == "docx":
        return "\n".join(paragraph.text for paragraph in word_file(content).paragraphs)
    rows = (row for sheet in workbook(content) for row in sheet.values)
    return "\n".join(str(value) for row in rows for value in row if value is not None)
