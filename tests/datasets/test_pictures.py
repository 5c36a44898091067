import io
import zipfile

import pytest
from PIL import Image, ImageCms

from serendip.accounts.actor import OPERATOR
from serendip.datasets import archive, resizing
from serendip.datasets.dataset import load_dataset
from serendip.datasets.items import cards
from serendip.datasets.matching import AMBIGUOUS, NO_ITEM, SECOND, match_files
from serendip.datasets.models import ensure_model
from serendip.datasets.pictures import import_pictures
from serendip.design.arms import ModelSettings
from serendip.errors import ConflictError, SerendipError, TooLargeError
from serendip.studies.lifecycle import launch
from serendip.tabular.options import Source
from tests.support.pictures import picture, zipped
from tests.support.shop import small_dataset
from tests.support.study import draft_study

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


@pytest.fixture
def dataset(site):
    return small_dataset(site, build=False)


@pytest.fixture
def add(site, dataset, tmp_path):
    def add(files, **options):
        (tmp_path / "pictures.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
        return import_pictures(site, OPERATOR, dataset, Source(tmp_path / "pictures.zip"), **options)

    return add


def near(pixel, colour):
    return all(abs(got - wanted) < 12 for got, wanted in zip(pixel, colour, strict=True))


@pytest.mark.both_databases
def test_pictures_are_served_in_two_sizes_without_their_metadata(site, dataset, add, client):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "taken at home"})  # to be turned by a quarter
    outcome = add({"Photos/I000.JPG": picture("blue", (3000, 1500), "JPEG", exif=exif), ".DS_Store": b""})
    assert (outcome.items, outcome.remarks, load_dataset(site, "shop").pictures) == (1, (), 1)
    card = cards(site, dataset.id, ["i000"])[0]
    for small, size in ((False, (320, 640)), (True, (120, 240))):
        content = client.get(card.image(small=small)).content
        image = Image.open(io.BytesIO(content))
        assert (image.format, image.size, b"at home" in content) == ("WEBP", size, False)
        assert near(image.getpixel((5, 5)), (0, 0, 255))


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (picture((0, 0, 0, 0), mode="RGBA"), (255, 255, 255)),
        (picture(0, mode="P", format="GIF", transparency=0), (255, 255, 255)),
        (picture((0, 255, 255, 0), mode="CMYK", format="JPEG"), (255, 0, 0)),
        (picture(0x8000, mode="I;16"), (128, 128, 128)),
        (picture(1, mode="1", format="TIFF"), (255, 255, 255)),
        (picture("lime", format="AVIF"), (0, 255, 0)),
        (picture("red", icc_profile=b"not a profile"), (255, 0, 0)),
        (
            picture("red", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()),
            (255, 0, 0),
        ),
    ],
    ids=["transparent", "palette", "cmyk", "16 bits", "1 bit", "avif", "broken profile", "profile"],
)
def test_a_picture_keeps_its_look(content, colour):
    assert near(resizing.decode(content).getpixel((5, 5)), colour)


def test_what_is_no_usable_picture_is_named_and_left_out(site, dataset, add, monkeypatch):
    monkeypatch.setattr(resizing, "MAX_PIXELS", 10**6)
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 10**5)
    files = {"i000.png": picture(), "i001.svg": SVG, "i002.png": SVG, "i003.png": picture(size=(1001, 1000))}
    files |= {"i004.png": picture(size=(300, 300))[:200], "i005.png": bytes(10**6), "logo.png": picture()}
    remarks = " ".join(add(files).remarks)
    for cause in (
        "2 files in a format other",
        "million pixels: 'i003",
        "damaged: 'i004",
        "MB: 'i005",
        "'logo",
    ):
        assert cause in remarks
    assert load_dataset(site, "shop").pictures == 1
    assert len(list(site.folder("pictures").iterdir())) == 2


def test_a_name_in_the_zip_is_never_a_path(site, add, tmp_path):
    before = set(tmp_path.rglob("*.png"))
    names = ["../../i000.png", f"{tmp_path}/i001.png", "..\\..\\i002.png"]
    assert add(dict.fromkeys(names, picture())).items == 3
    assert set(tmp_path.rglob("*.png")) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (picture(), "not a zip"),
        (zipped({"i000.png": picture()})[:-10], "not a zip"),
        (zipped({"cat.png": picture()}), "no picture for any item.*'cat.png'"),
        (zipped({"i000.png": picture()}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (zipped({"i000.png": picture()}, zipfile.ZIP_STORED).replace(b"IDAT", b"IDAX"), "damaged"),
    ],
    ids=["picture", "cut off", "no match", "bzip2", "checksum"],
)
def test_a_useless_zip_is_refused_with_its_cause(site, add, content, cause):
    with pytest.raises(SerendipError, match=cause):
        add(content)
    assert not list(site.folder("pictures").iterdir())


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_UNPACKED_BYTES", "_MAX_DIRECTORY_BYTES"])
def test_a_zip_past_a_limit_is_refused_before_any_work(site, add, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 50)
    with pytest.raises(TooLargeError):
        add({f"i{number:03}.png": picture() for number in range(51)})
    assert not list(site.folder("pictures").iterdir())


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_chinese_names_without_a_declared_encoding_are_read(tmp_path, encoding):
    names = ["商品图片/红色陶瓷茶杯.png", "商品图片/不锈钢保温水壶.png", "商品图片/纯棉短袖上衣.png"]
    raw = {chr(65 + n) * len(name.encode(encoding)): name.encode(encoding) for n, name in enumerate(names)}
    content = zipped(dict.fromkeys(raw, b"x"))
    for placeholder, name in raw.items():
        content = content.replace(placeholder.encode(), name)
    (tmp_path / "a.zip").write_bytes(content)
    with archive.open_archive(Source(tmp_path / "a.zip")) as opened:
        assert set(opened.names) == set(names)


def test_a_file_goes_to_the_item_that_it_shows_or_to_none():
    catalog = [
        ("1", "https://img.example/p/1/main.jpg"),
        ("2", "https://img.example/p/2/main.jpg"),
        ("3", "https://img.example/Red%20Mug.png?v=2"),
        ("4", "https://img.example/Red%20Mug.png?v=2"),
        ("5", "pictures\\6.jpg"),
        *((item_id, None) for item_id in ("6", "007", "ab", "AB")),
    ]
    names = [
        "2/main.jpg",
        "main.jpg",
        "red mug.PNG",
        "6.jpg",
        "007.png",
        "small/007.png",
        "7.png",
        "AB.png",
        "Ab.png",
    ]
    used, unused = match_files(names, catalog)
    assert used == {0: ["2"], 2: ["3", "4"], 3: ["5"], 4: ["007"], 7: ["AB"]}
    assert unused == {1: AMBIGUOUS, 5: SECOND, 6: NO_ITEM, 8: AMBIGUOUS}


@pytest.mark.both_databases
def test_a_launch_freezes_the_pictures_even_in_the_middle_of_a_zip(site, dataset, add):
    add({"i000.png": picture("red")})
    ensure_model(site, dataset.id, ModelSettings())
    study, before = draft_study(site), cards(site, dataset.id, ["i000", "i001"])
    assert study.dataset_id == dataset.id
    files = {"i000.png": picture("blue"), "i001.png": picture("green")}
    with pytest.raises(ConflictError, match="launched study"):
        add(files, progress=lambda *_: launch(site, OPERATOR, study))
    with pytest.raises(ConflictError, match="launched study"):
        add(files)
    assert cards(site, dataset.id, ["i000", "i001"]) == before
