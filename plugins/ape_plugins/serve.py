"""`ape-serve`: the server for CAT tools."""

import logging
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated
from urllib.parse import urlsplit

import typer
import uvicorn

from ape_engine.cli import terminal
from ape_engine.cli.learn import expanded
from ape_engine.cli.options import ProfileName, SourceLang, TargetLang
from ape_engine.errors import ApeError, UsageError
from ape_engine.jobs.desk import Desk
from ape_engine.neural.pretrained import store
from ape_engine.profile import home
from ape_engine.profile.pairs import Pair
from ape_engine.text.counting import count
from ape_plugins.application import application
from ape_plugins.preloads import Preloads
from ape_plugins.service import Service, Setup, log
from ape_plugins.upstreams import Kind, LocalBackbone, Upstream, remote
from ape_plugins.watcher import Watcher

TOKEN = "APE_TOKEN"
_SHORTEST_TOKEN = 16
_LOOPBACK = "localhost", "127.0.0.1", "::1"

app = terminal.new_app()


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65_535, help="OPUS-CAT's by default. 0 takes a free one.")
    ] = 8500,
    profile: ProfileName = None,
    upstream: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The MT engine, or `local` for a backbone. There is no default."),
    ] = None,
    preload: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Pre-translated files or folders to take the MT from."),
    ] = None,
    watch: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Learn the files that are saved here.")
    ] = None,
    upstream_kind: Annotated[Kind | None, typer.Option(help="By default the URL tells.")] = None,
    upstream_model: Annotated[
        str, typer.Option(metavar="NAME", help="The engine's model, or the backbone.")
    ] = "",
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds to wait for the engine.")] = 30,
    host: Annotated[str, typer.Option(help=f"Any other address needs {TOKEN} and --profile.")] = "localhost",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Download a backbone without asking.")] = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    until_input_ends: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Serve corrected MT to OmegaT, Trados, memoQ, Wordfast and Weblate, and learn what they send back."""
    token, is_shared = os.environ.get(TOKEN, ""), host not in _LOOPBACK
    if ((is_shared or token) and len(token) < _SHORTEST_TOKEN) or (is_shared and not profile):
        raise UsageError(
            f"To serve a team, give --profile, and set {TOKEN} to {_SHORTEST_TOKEN} or more characters."
        )
    desk, preloads = (
        Desk(home.existing_profile(profile) if profile else home.DEFAULT, source_lang, target_lang),
        Preloads(),
    )
    for path in expanded(preload or ()):
        terminal.say(f"{path}: MT for {count(preloads.add(desk, path), 'segment')}")
    engine: Upstream | None = None
    if upstream == "local":
        engine = _local(desk.pair("--upstream local"), upstream_model, yes, until_input_ends)
    elif upstream:
        engine = remote(upstream, upstream_kind, upstream_model, timeout)
        if urlsplit(upstream).hostname in _LOOPBACK and urlsplit(upstream).port == port:
            raise UsageError(f"The upstream engine has the port {port}. Give ape-serve another with --port.")
    service = Service(Setup(profile or "", is_shared, *desk.asked, engine), preloads)
    watchers = [Watcher(folder, service) for folder in watch or ()]
    sockets = _listen(host, port)
    address = f"[{host}]" if ":" in host else host
    print(f"APE Desk is at http://{address}:{sockets[0].getsockname()[1]} and answers CAT tools.", flush=True)
    _run(service, token, sockets, watchers, until_input_ends)


def _local(pair: Pair, name: str, may_download: bool, is_child: bool) -> Upstream:
    from ape_engine.neural.pretrained.translating import backbone_translator

    def consent(name: str, size: int) -> None:
        if is_child:  # nobody reads the question
            raise ApeError(
                f"{name} is not on this machine. Run `ape-serve --upstream local` once to fetch it."
            )
        terminal.ask_to_download(name, size, may_download)

    backbone = store.first_obtained(
        [name] if name else store.default_names(pair), pair, consent, terminal.remark
    )
    return LocalBackbone(backbone.name, pair, backbone_translator(backbone, pair.source.tag, pair.target.tag))


def _listen(host: str, port: int) -> list[socket.socket]:
    """`localhost` is served over IPv6 too, which Windows tries first."""
    first = "127.0.0.1" if host == "localhost" else host
    try:
        sockets = [
            socket.create_server((first, port), family=socket.AF_INET6 if ":" in first else socket.AF_INET)
        ]
    except OSError as error:
        raise ApeError(
            f"Cannot listen at {host}, port {port} ({error.strerror}). Choose another --port."
        ) from error
    if host == "localhost":
        with suppress(OSError):
            sockets.append(socket.create_server(("::1", sockets[0].getsockname()[1]), family=socket.AF_INET6))
    for each in sockets:
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sockets


def _run(
    service: Service, token: str, sockets: list[socket.socket], watchers: list[Watcher], is_child: bool
) -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    # uvicorn's own log would hold URLs and tracebacks, and so segments.
    settings = {
        "log_level": "critical",
        "access_log": False,
        "lifespan": "off",
        "ws": "none",
        "proxy_headers": False,
    }
    server = uvicorn.Server(uvicorn.Config(application(service, token), server_header=False, **settings))  # type: ignore[arg-type]

    def follow_parent() -> None:
        while os.read(sys.stdin.fileno(), 1024):
            pass
        server.should_exit = True

    for thread in [*watchers, *[Thread(target=follow_parent, daemon=True)] * is_child]:
        thread.start()
    try:
        with suppress(KeyboardInterrupt):
            server.run(sockets)
    finally:
        for watcher in watchers:
            watcher.stopping.set()
            watcher.join()
        service.close()


def main() -> None:
    terminal.run(app)


if __name__ == "__main__":
    main()
