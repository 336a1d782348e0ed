"""What pip calls to build the Python package (PEP 517). The wheel is the package with an installation inside it."""

import base64
import csv
import hashlib
import io
import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION = re.findall(r'#define FIRSTPICK_VERSION "(.*)"', (ROOT / "firstpick/firstpick_c.h").read_text("utf-8"))[0]
NAME = f"{PROJECT['name']}-{VERSION}"


def metadata() -> str:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        # For the Level Zero plugin alone. It comes with Intel's driver, which it must match.
        "Requires-External: libze_loader.so.1",
        "Description-Content-Type: text/markdown",
    ]
    for extra, needs in PROJECT["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f"Requires-Dist: {need}; extra == '{extra}'" for need in needs)]
    return "\n".join([*lines, "", (ROOT / PROJECT["readme"]).read_text("utf-8")])


def files_under(folder: Path, pattern: str) -> dict[str, bytes]:
    """A wheel cannot hold a link."""
    paths = sorted(path for path in folder.glob(pattern) if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def installation() -> dict[str, bytes]:
    is_first_build = not (ROOT / "bazel-bin").exists()
    with tempfile.TemporaryDirectory() as stage:
        try:
            subprocess.run([ROOT / "tools/install", Path(stage, "firstpick/prefix")], check=True)
        finally:
            # pip deletes its clone, which would leave Bazel's server and its outputs behind.
            if is_first_build and (ROOT / "bazel-bin").exists():
                subprocess.run(["bazel", "clean", "--expunge"], cwd=ROOT, check=False)
        return files_under(Path(stage), "**/*")


def with_private_names(files: dict[str, bytes]) -> dict[str, bytes]:
    """A process loads one library of each name, so a carried libz would take the place of another package's."""
    for path in [Path(name) for name in files if re.search(r"/lib/firstpick/lib(?!firstpick)", name)]:
        # Of the same length, so that nothing in a binary moves.
        private = path.with_name(path.name.replace("lib", "fp_", 1))
        files[str(private)] = files.pop(str(path))
        old, new = (f"\0{each.name}\0".encode() for each in (path, private))
        files = {name: data.replace(old, new) for name, data in files.items()}
    return files


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    files = with_private_names(installation())
    for pattern in ("firstpick/*.py", "firstpick/py.typed"):
        files |= files_under(ROOT / "integrations/python", pattern)
    # The newest glibc that any of the binaries asks for. Systems before 2.35 have too old a C++ library.
    glibc = max(35, *(int(minor) for data in files.values() for minor in re.findall(rb"\0GLIBC_2\.(\d+)", data)))
    tag = f"py3-none-manylinux_2_{glibc}_{platform.machine()}"
    scripts = "".join(f"{name} = {target}\n" for name, target in PROJECT["scripts"].items())
    info = f"{NAME}.dist-info"
    files[f"{info}/METADATA"] = metadata().encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: firstpick\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{scripts}".encode()

    record = io.StringIO()
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        csv.writer(record).writerow([name, f"sha256={digest}", len(data)])
    files[f"{info}/RECORD"] = f"{record.getvalue()}{info}/RECORD,,\r\n".encode()

    wheel = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if data.startswith((b"\x7fELF", b"#!")) else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The last commit."""
    path = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    added = f"--add-virtual-file={NAME}/PKG-INFO:{metadata()}"
    subprocess.run(["git", "archive", f"--prefix={NAME}/", added, f"--output={path}", "HEAD"], cwd=ROOT, check=True)
    return path.name
