"""`ape-omegat`: builds the OmegaT plugin against the user's own OmegaT, and installs it."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from zipfile import ZipFile

import typer

from ape_engine.cli import terminal
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.reading import read_bytes

JAR = "ape-desk.jar"
_HERE = Path(__file__).parent
_SOURCES = next((path for path in (_HERE / "java", _HERE.parent / "omegat" / "src") if path.is_dir()), _HERE)
_PROGRAMS = (
    "/usr/share/omegat/OmegaT.jar",
    "/opt/omegat/OmegaT-default/OmegaT.jar",
    "/Applications/OmegaT.app/Contents/Java/OmegaT.jar",
    "C:/Program Files/OmegaT/OmegaT.jar",
    "C:/Program Files (x86)/OmegaT/OmegaT.jar",
)
_SETTINGS = {
    "win32": Path(os.environ.get("APPDATA", "~"), "OmegaT"),
    "darwin": Path("~/Library/Preferences/OmegaT"),
}

Program = Annotated[
    Path | None,
    typer.Option("--omegat", metavar="OmegaT.jar", help="Where OmegaT is, if not in its usual place."),
]

app = terminal.new_app(
    help="The APE Desk plugin for OmegaT. To build it takes a JDK, 11 or later.", no_args_is_help=True
)


@app.command()
def build(
    out: Annotated[Path, typer.Argument(help="The jar to write.")] = Path(JAR), program: Program = None
) -> None:
    """Build the plugin."""
    write_atomically(out, [compiled(_SOURCES, "apedesk.Plugin", program)])
    terminal.say(f"Built {out}.")


@app.command()
def install(
    jar: Annotated[Path | None, typer.Option(help="One that is built already.")] = None,
    config_dir: Annotated[
        Path | None, typer.Option(help="OmegaT's settings, if not in their usual place.")
    ] = None,
    program: Program = None,
) -> None:
    """Build the plugin, and put it among your OmegaT's plugins."""
    folder = (config_dir or _SETTINGS.get(sys.platform, Path("~/.omegat"))).expanduser() / "plugins"
    data = read_bytes(jar) if jar else compiled(_SOURCES, "apedesk.Plugin", program)
    with suppress(OSError):  # writing then fails too, and says why
        folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / JAR, [data])
    terminal.say(f"Installed {folder / JAR}. Start ape-serve, and then OmegaT.")


def compiled(sources: Path, main_class: str, program: Path | None = None) -> bytes:
    """A jar for Java 8, which OmegaT 3.6 to 5 bring along."""
    program = program or next(filter(Path.is_file, map(Path, _PROGRAMS)), None)
    if not program or not program.is_file():
        raise ApeError("OmegaT was not found. Name its OmegaT.jar with --omegat.")
    if not (compiler := shutil.which("javac")):
        raise ApeError("javac was not found. Install a JDK, 11 or later.")
    with TemporaryDirectory() as name:
        options = [
            "--release",
            "8",
            "-nowarn",
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-cp",
            str(program),
            "-d",
            name,
        ]
        done = subprocess.run(
            [compiler, *options, *sources.rglob("*.java")], capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            raise ApeError(f"The plugin does not compile against {program}:\n{done.stderr[:1000]}")
        manifest = {
            "Manifest-Version": "1.0",
            "OmegaT-Plugins": main_class,
            "Plugin-Name": "APE Desk",
            "Plugin-Version": version("ape-desk"),
        }
        with ZipFile(packed := BytesIO(), "w") as jar:
            jar.writestr(
                "META-INF/MANIFEST.MF", "".join(f"{key}: {value}\r\n" for key, value in manifest.items())
            )
            for path in sorted(Path(name).rglob("*.class")):
                jar.write(path, path.relative_to(name))
    return packed.getvalue()


def main() -> None:
    terminal.run(app)
