import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.outside import ROOT, program, run_serendip


def test_the_wheel_holds_every_resource_and_finds_them_outside_the_checkout(tmp_path):
    uv = shutil.which("uv", path=Path(sys.executable).parent) or program("uv")
    subprocess.run(
        [uv, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, ROOT], check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    package = tmp_path / "installed/serendip"

    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if "__pycache__" not in path.parts}

    for name in ("templates", "static", "migrations"):
        assert files(package / "_bundled" / name) == files(ROOT / name)
    assert files(package / "locales") == files(ROOT / "app/serendip/locales")

    (package / "_bundled/migrations/env.py").write_text("print('the bundled migrations'); raise SystemExit")
    done = run_serendip("study", "list", cwd=tmp_path, env={"PYTHONPATH": str(package.parent)})
    assert done.stdout == "the bundled migrations\n"
