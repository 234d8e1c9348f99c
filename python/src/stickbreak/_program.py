"""Finds and runs the program. internal/bridge, in the Go source, describes what passes between them."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from ._errors import ConvergenceWarning, InputError, ProgramError, StickbreakWarning, VersionError, warn

PROTOCOL = 1

# On Windows, an interrupt is noticed only between waits.
WAIT_SECONDS = 0.2

Event = dict[str, Any]


def program() -> Path:
    """Return the program's path: that in STICKBREAK_BIN, or the package's own, or the one on the PATH."""
    if named := os.environ.get("STICKBREAK_BIN"):
        found = shutil.which(named)
        problem = f"STICKBREAK_BIN is {named!r}, which is not a program that can be run: correct or unset it"
    else:
        # Installed for editing, the package lies in two folders, and the program is in the second.
        folders = [Path(__file__).parent, *(Path(entry, "stickbreak") for entry in sys.path if entry)]
        own = os.pathsep.join(str(folder / "bin") for folder in folders)
        found = shutil.which("stickbreak", path=own) or shutil.which("stickbreak")
        problem = "the stickbreak program was not found: reinstall this package, or set STICKBREAK_BIN to it"
    if not found:
        raise ProgramError(problem)
    return Path(found)


def can_redraw() -> bool:
    """Tell whether a line of progress can be written over, as on a terminal or in a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class Run:
    """One run of the program, on the request in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = program()
        self.latest: dict[str, Event] = {}  # the last event of each kind
        self.interrupted = False
        self.drawn = 0  # the width of the line of progress

    def finish(self, *, resumable: bool) -> None:
        """Run it to the end, and raise its error if it has one.

        An interrupt asks a resumable run to stop and save. Any other run, it kills.
        """
        log, pipe = self.folder / "log", subprocess.PIPE
        with log.open("wb") as stderr:
            try:
                process = subprocess.Popen([self.program, "call", self.folder], stdin=pipe, stdout=pipe, stderr=stderr)
            except OSError as error:
                raise ProgramError(f"{self.program} cannot be run: {error.strerror}") from error
        with process:
            try:
                self._follow(process, resumable)
            except BaseException:
                process.kill()
                assert process.stdin
                process.stdin.close()  # stops the program even if what was killed was a script around it
                raise
            finally:
                self._draw("")
        self._check(process.returncode, log)

    def _follow(self, process: "subprocess.Popen[bytes]", resumable: bool) -> None:
        assert process.stdin
        lines: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=_relay, args=(process.stdout, lines), daemon=True).start()
        while True:
            try:
                if not (line := lines.get(timeout=WAIT_SECONDS)):
                    return
                self._show(line)
            except Empty:
                pass
            except KeyboardInterrupt:
                if self.interrupted or not resumable:
                    raise
                self.interrupted = True
                with suppress(OSError):  # it has just ended
                    os.write(process.stdin.fileno(), b"\n")

    def _show(self, line: bytes) -> None:
        if not line.startswith(b'{"kind":'):
            return  # from some other program
        event = json.loads(line)
        kind, text = event["kind"], event["text"]
        self.latest[kind] = event
        self._draw(text if kind == "progress" else "")
        if kind == "note":
            print(text, file=sys.stderr, flush=True)
        elif kind == "warning":
            warn(text, StickbreakWarning)
        elif kind == "unconverged":
            warn(text, ConvergenceWarning)

    def _draw(self, text: str) -> None:
        if text or self.drawn:
            print("\r" + text.ljust(self.drawn), end="" if text else "\r", file=sys.stderr, flush=True)
            self.drawn = len(text)

    def _check(self, status: int, log: Path) -> None:
        if "done" in self.latest:
            return
        if self.interrupted:
            raise KeyboardInterrupt
        if "invalid" in self.latest:
            raise InputError(self.latest["invalid"]["text"])
        if "failed" in self.latest:
            raise ProgramError(self.latest["failed"]["text"])
        if "mismatched" in self.latest or "started" not in self.latest:
            said = subprocess.run([self.program, "--version"], input=b"", capture_output=True).stdout
            version = said.decode(errors="replace").strip().partition("\n")[0]
            raise VersionError(
                f"{self.program} is the wrong version for this package: it calls itself {version!r}. "
                "Use the program of the package's own release, which a wheel carries, "
                "and correct or unset STICKBREAK_BIN"
            )
        said_last = log.read_text(errors="replace")
        raise ProgramError(f"{self.program} ended early, with status {status}. {said_last}".strip())


def _relay(stream: Iterable[bytes], lines: SimpleQueue[bytes]) -> None:
    try:
        for line in stream:
            lines.put(line)
    except ValueError:
        pass  # the run was abandoned, and its stream closed
    finally:
        lines.put(b"")
