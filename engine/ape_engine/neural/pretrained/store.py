"""Finds a backbone on the Hugging Face hub or in a folder, and keeps one copy for all profiles."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ape_engine.errors import ApeError
from ape_engine.profile.home import home
from ape_engine.profile.pairs import Pair

Consent = Callable[[str, int], None]  # is given a name and its bytes, and raises unless they may be fetched

WEIGHTS = "model.safetensors", "pytorch_model.bin"
_CONFIG = "config.json"
_OTHERS = _CONFIG, "spiece.model", "source.spm", "target.spm", "vocab.json", "target_vocab.json"
_NOTE = "backbone.json"
_T5_BASE, _T5_SMALL = "google-t5/t5-base", "google-t5/t5-small"
_T5_TARGETS = "de", "fr", "ro"  # what T5 learned to translate English into
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_KINDS = "Name a T5 or Marian model."


class Unavailable(ApeError):
    """The hub does not have this backbone, or cannot be reached."""


@dataclass(frozen=True, slots=True)
class Backbone:
    name: str  # as the user knows it
    digest: str  # of its files, so that an adapter never meets other weights than its own

    @property
    def folder(self) -> Path:
        return _store() / self.digest


def default_names(pair: Pair, is_hurried: bool = False) -> list[str]:
    """Best first. `is_hurried` says that the time is too short for t5-base."""
    source, target = pair.source.name, pair.target.name
    opus = [f"Helsinki-NLP/opus-mt-{size}{source}-{target}" for size in ("", "tc-big-")]
    t5 = [_T5_SMALL] if is_hurried else [_T5_BASE, _T5_SMALL]
    return t5 + opus if source == "en" and target in _T5_TARGETS else opus


def first_obtained(
    names: Sequence[str], pair: Pair, consent: Consent, remark: Callable[[str], None]
) -> Backbone:
    failures: list[str] = []
    for name in names:
        try:
            backbone = obtain(name, consent)
        except Unavailable as error:
            failures.append(str(error))
            continue
        if failures:
            remark(f"{' '.join(failures)} Using {name} instead.")
        return backbone
    raise Unavailable(
        f"No backbone could be had for {pair}. {' '.join(failures)} "
        "Name a T5 or Marian model with --backbone. The edit memory works without one."
    )


def obtain(name: str, consent: Consent) -> Backbone:
    """`name` is a folder, or a model on the hub. Only one that is not on this machine yet is asked about."""
    if Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
        return _keep(str(folder), folder)
    name = f"google-t5/{name}" if name.startswith("t5-") else name
    if not _HUB_NAME.fullmatch(name):
        raise ApeError(f"{name}: is neither a folder nor a name on the hub, such as google-t5/t5-small.")
    return next((each for each in stored() if each.name == name), None) or _fetch(name, consent)


def stored() -> list[Backbone]:
    found = []
    for note in sorted(_store().glob(f"*/{_NOTE}")):
        with suppress(OSError, ValueError, LookupError):
            if (backbone := Backbone(**json.loads(note.read_bytes()))).folder == note.parent:
                found.append(backbone)
    return found


def _store() -> Path:
    return home() / "backbones"


def _fetch(name: str, consent: Consent) -> Backbone:
    """Goes through the hub's own cache, which other programs may have filled, and resumes a download."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = [file for file in (*WEIGHTS, *_OTHERS) if isinstance(try_to_load_from_cache(name, file), str)]
    if _needed(cached):
        return _keep(name, Path(str(try_to_load_from_cache(name, cached[0]))).parent)
    with _hub_explained(name):
        sizes = _sizes(name)
    if not (files := _needed(list(sizes))):
        raise ApeError(f"{name}: lacks the weights in one file, or a SentencePiece model. {_KINDS}")
    consent(name, sum(sizes[file] for file in files))
    with _hub_explained(name):
        config = Path(hf_hub_download(name, _CONFIG))
    _check_kind(name, config)
    with _hub_explained(name):
        for file in files:
            hf_hub_download(name, file)
    return _keep(name, config.parent)


def _check_kind(name: str, config: Path) -> None:
    try:
        kind = json.loads(config.read_bytes())["model_type"]
    except (ValueError, LookupError, TypeError) as error:
        raise ApeError(f"{name}: its {_CONFIG} is damaged, or names no model_type. {_KINDS}") from error
    if kind not in ("t5", "marian"):
        raise ApeError(f"{name}: is of the kind {kind!r}. {_KINDS}")


def _sizes(name: str) -> dict[str, int]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    sizes = {}
    for file in (*_OTHERS, *WEIGHTS):
        try:
            sizes[file] = get_hf_file_metadata(hf_hub_url(name, file)).size or 0
        except HfHubHTTPError as error:
            if error.response.status_code != 404 or not sizes:
                raise
    return sizes


def _needed(files: Sequence[str]) -> list[str]:
    """Those of `files` that make a backbone, or none if they do not."""
    weights = [file for file in WEIGHTS if file in files][:1]
    spells = "spiece.model" in files or {"source.spm", "target.spm", "vocab.json"} <= set(files)
    is_whole = weights and spells and _CONFIG in files
    return weights + [file for file in _OTHERS if file in files] if is_whole else []


def _keep(name: str, source: Path) -> Backbone:
    try:
        if not (files := _needed([path.name for path in source.iterdir()])):
            raise ApeError(f"{name}: lacks config.json, the weights or a SentencePiece model. {_KINDS}")
        _check_kind(name, source / _CONFIG)
        backbone = Backbone(name, _digest([source / file for file in files]))
        _store().mkdir(parents=True, exist_ok=True)
        with FileLock(_store() / "lock"):
            if not (backbone.folder / _NOTE).exists():
                _copy(backbone, [source / file for file in files])
    except OSError as error:
        raise ApeError(f"{name}: cannot be copied to {_store()} ({error.strerror}).") from error
    return backbone


def _digest(paths: Sequence[Path]) -> str:
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]


def _copy(backbone: Backbone, paths: Sequence[Path]) -> None:
    draft = _store() / "draft"
    for folder in (draft, backbone.folder):
        shutil.rmtree(folder, ignore_errors=True)
    draft.mkdir()
    try:
        for path in paths:
            if not Path(backbone.name).is_absolute():  # the hub's cache never changes a file, so it is shared
                with suppress(OSError):
                    (draft / path.name).hardlink_to(path.resolve())
            if not (draft / path.name).exists():
                shutil.copyfile(path, draft / path.name)
        (draft / _NOTE).write_text(json.dumps({"name": backbone.name, "digest": backbone.digest}))
        draft.rename(backbone.folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _hub_explained(name: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        yield
    except HfHubHTTPError as error:
        raise Unavailable(f"{name}: the hub does not give it (HTTP {error.response.status_code}).") from error
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise Unavailable(f"{name}: cannot be downloaded ({cause}).") from error
