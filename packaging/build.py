"""Build this system's installers into `dist/`. `./run package` calls this.

The package is made from a wheel in an environment of its own, so that nothing for tests or development gets into it.
"""

import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
PYTHON = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
FROZEN = BUILD / "frozen"
LARGEST_BYTES = 400 * 10**6


def run(*command: object) -> None:
    subprocess.run([str(each) for each in command], cwd=BUILD, check=True)


def freeze() -> str:
    """Make the folder that holds the whole program, and return nbgui's version."""
    if not PYTHON.exists():
        venv.create(BUILD / "venv", with_pip=True)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", f"{ROOT}[package]")
    places = "--distpath", FROZEN, "--workpath", BUILD / "work"
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level", "WARN", *places, HERE / "nbgui.spec")
    return subprocess.check_output([PYTHON, "-m", "nbgui", "--version"], cwd=BUILD, text=True).split()[1]


def for_linux(version: str) -> list[Path]:
    archive = DIST / f"nbgui-{version}-linux-{platform.machine()}.tar.gz"
    run("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", archive, "--directory", FROZEN, "nbgui")
    return [archive, debian_package(version)] if shutil.which("dpkg-deb") else [archive]


def debian_package(version: str) -> Path:
    shutil.rmtree(root := BUILD / "deb", ignore_errors=True)
    shutil.copytree(FROZEN / "nbgui", root / "usr/lib/nbgui", symlinks=True, copy_function=os.link)
    for source, target in (
        (HERE / "linux/nbgui.desktop", "applications/nbgui.desktop"),
        (HERE / "linux/nbgui.xml", "mime/packages/nbgui.xml"),
        (ROOT / "resources/icon.svg", "icons/hicolor/scalable/apps/nbgui.svg"),
        (ROOT / "LICENSE", "doc/nbgui/copyright"),
    ):
        (path := root / "usr/share" / target).parent.mkdir(parents=True)
        shutil.copyfile(source, path)
    (root / "usr/share/doc/nbgui/notices").symlink_to("../../../lib/nbgui/_internal/notices")
    (root / "usr/bin").mkdir()
    (root / "usr/bin/nbgui").symlink_to("../lib/nbgui/nbgui")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    size = sum(path.lstat().st_size for path in root.rglob("*")) // 1024
    fields = {"version": version, "architecture": architecture, "size": size, "libc": platform.libc_ver()[1]}
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text((HERE / "linux/control").read_text().format(**fields))
    run(
        "dpkg-deb",
        "--root-owner-group",
        "-Zzstd",
        "-z9",
        "--build",
        root,
        package := DIST / f"nbgui_{version}_{architecture}.deb",
    )
    return package


def for_windows(version: str) -> list[Path]:
    compiler = shutil.which("iscc") or Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6", "ISCC.exe")
    name = f"nbgui-{version}-windows-setup"
    run(
        compiler,
        "/Q",
        f"/DVersion={version}",
        f"/DFrozen={FROZEN / 'nbgui'}",
        f"/O{DIST}",
        f"/F{name}",
        HERE / "nbgui.iss",
    )
    return [DIST / f"{name}.exe"]


def for_macos(version: str) -> list[Path]:
    shutil.rmtree(volume := BUILD / "volume", ignore_errors=True)
    run("ditto", FROZEN / "nbgui.app", volume / "nbgui.app")
    (volume / "Applications").symlink_to("/Applications")
    image = DIST / f"nbgui-{version}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-ov", "-format", "ULFO", "-volname", "nbgui", "-srcfolder", volume, image)
    return [image]


def main() -> None:
    os.umask(0o022)  # Every user must be able to read what is installed.
    for folder in (BUILD, DIST):
        folder.mkdir(exist_ok=True)
    for path in {"linux": for_linux, "win32": for_windows, "darwin": for_macos}[sys.platform](freeze()):
        print(f"{path}: {path.stat().st_size / 10**6:.0f} MB")
        if path.stat().st_size > LARGEST_BYTES:
            raise SystemExit(f"That is more than {LARGEST_BYTES // 10**6} MB.")


if __name__ == "__main__":
    main()
