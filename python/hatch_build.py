"""Puts the program into the wheel, and tags the wheel with its platform."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# scripts/release sets these: the version, and an unpacked archive for GOOS and GOARCH.
VERSION = os.environ.get("STICKBREAK_RELEASE", "0.0.0.dev0").removeprefix("v")
ARCHIVE = os.environ.get("STICKBREAK_ARCHIVE")

# The program is linked statically, so it needs no particular Python or C library. Go needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class ProgramHook(BuildHookInterface[Any]):
    """Takes the program from a release archive, or builds it from the repository around this folder."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the program and its licences to the files of the wheel."""
        repository = Path(self.root).parent
        if not (repository / "go.mod").is_file() or not shutil.which("go"):
            raise RuntimeError(
                "Building stickbreak needs Go (https://go.dev/dl) and its whole repository. "
                "Without them, install the wheel of a release, which carries the program."
            )
        described = subprocess.check_output(["go", "env", "GOOS", "GOARCH", "GOEXE"], text=True)
        system, processor, extension = described.splitlines()
        self.scratch = tempfile.TemporaryDirectory()
        program = Path(ARCHIVE or self.scratch.name, "stickbreak" + extension)
        files = [program, repository / "LICENSE"]
        if ARCHIVE:
            files.append(Path(ARCHIVE, "THIRD_PARTY_NOTICES.txt"))
        else:
            build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", str(program), "./cmd/stickbreak"]
            subprocess.run(build, cwd=repository, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        build_data["force_include"].update({str(file): "stickbreak/bin/" + file.name for file in files})
        if platform := PLATFORMS.get(f"{system}/{processor}"):
            build_data["tag"] = "py3-none-" + platform
        build_data.update(pure_python=False, infer_tag=not platform)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove what was built."""
        self.scratch.cleanup()
