"""The manual is true: its commands run, its links lead somewhere, and it leaves out no command or setting."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from serendip.cli import build_app
from serendip.demo.setup import create_demo
from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from tests.support.outside import ROOT, shared_file
from tests.support.pictures import picture, zipped
from tests.support.researcher import PASSWORD
from tests.support.shop import write_csv, write_shop

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
TEXT = "\n".join(path.read_text() for path in PAGES.values())
PUBLIC_DATA = "umap2020_TSD_Wang.csv"


def blocks(page, language="sh"):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.S | re.M)


def command_lines(group, prefix="serendip"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from command_lines(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}"


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """What the manual assumes that its reader has: the demo, and the files of a shop."""
    folder = tmp_path_factory.mktemp("reader")
    site = open_site(Settings(data_dir=folder / "serendip-data"))
    create_demo(site)
    site.db.close()
    write_shop(folder)
    write_csv(folder / "bpr.csv", [{"user_id": "u000", "item_id": "i001", "rank": 1}])
    (folder / "pictures.zip").write_bytes(zipped({"i000.png": picture()}))
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_its_shell_commands_run(page, readers_folder, tmp_path):
    folder, script = shutil.copytree(readers_folder, tmp_path / "reader"), "\n".join(blocks(page))
    if PUBLIC_DATA in script:
        (folder / PUBLIC_DATA).symlink_to(shared_file(f"data/taobao-serendipity/{PUBLIC_DATA}"))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        input=f"{PASSWORD}\n" * 4,
        start_new_session=True,  # with no terminal, a password prompt reads the input above
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_its_links_lead_somewhere(page):
    targets = re.findall(r"(?:\]\(|src=\")(?!https?:|#)([^)#\"]+)", PAGES[page].read_text())
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_it_names_every_page_command_and_setting():
    readme = PAGES["README.md"].read_text()
    assert [page for page in PAGES if page != "README.md" and f"docs/{page}" not in readme] == []
    assert [line for line in command_lines(get_command(build_app())) if line not in TEXT] == []
    assert [name for name in Settings.model_fields if f"SERENDIP_{name.upper()}" not in TEXT] == []


def test_help_loads_nothing_heavy():
    script = "import sys; from serendip.cli import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "serendip.cli.analyze" in loaded
    assert not {"numpy", "pandas", "pyarrow", "sqlalchemy", "fastapi", "pydantic"} & set(loaded)
