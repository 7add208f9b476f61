"""The build backend of this repository: maturin, except for the hook `tl-lint-wheel`.

pre-commit sets a Python hook up with `pip install .` in the hook's repository, which would compile
tl-lint. That hook passes a setting, and gets an empty package that requires the released wheel.
"""

from __future__ import annotations

import re
import shutil
import zipfile
from importlib import import_module
from pathlib import Path

HOOK_SETTING = "released-wheel"


def get_requires_for_build_wheel(config_settings: dict[str, str] | None = None) -> list[str]:
    if HOOK_SETTING in (config_settings or {}):
        return []
    # With puccinialin, maturin fetches Rust for the build.
    return ["maturin>=1.9,<2"] + ([] if shutil.which("cargo") else ["puccinialin"])


get_requires_for_build_sdist = get_requires_for_build_editable = get_requires_for_build_wheel


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if HOOK_SETTING in (config_settings or {}):
        return write_empty_wheel(Path(wheel_directory))
    maturin = import_module("maturin")
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


build_editable = build_wheel


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    return str(import_module("maturin").build_sdist(sdist_directory, config_settings))


def write_empty_wheel(folder: Path) -> str:
    """Writes a wheel that only requires this version of tl-lint, and returns its name."""
    version = re.findall(r'\nversion = "(.+)"', Path("Cargo.toml").read_text("utf-8"))[0]
    about = f"tl_lint_hook-{version}.dist-info"
    files = {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: tl-lint-hook\nVersion: {version}\n"
        f"Requires-Dist: tl-lint=={version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": f"{about}/METADATA,,\n{about}/WHEEL,,\n{about}/RECORD,,\n",
    }
    name = f"tl_lint_hook-{version}-py3-none-any.whl"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name
