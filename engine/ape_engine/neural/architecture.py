"""The shape of a model: what the two papers differ in, and how large it is."""

from dataclasses import dataclass

PAD, UNKNOWN, START, END = range(4)
MAX_PIECES = 256  # of a segment, as in both papers
_MOST_LAYERS, _WIDEST = 48, 8192


@dataclass(frozen=True, slots=True)
class Build:
    """How a block is made. The defaults are the papers'; a pretrained model brings its own."""

    norm_first: bool = True  # before each sublayer, as in tensor2tensor's base model, or else after it
    attention_width: int = 0  # of all heads together, where that is not the model's width
    attention_scale: float | None = None  # by default, a head's width to the power of -0.5
    activation: str = "relu"
    gated: bool = False  # the feed-forward layer has two inner halves, and multiplies them


@dataclass(frozen=True, slots=True)
class Architecture:
    vocabulary: int
    width: int
    hidden: int  # of the feed-forward layers
    heads: int
    source_layers: int
    mt_layers: int
    decoder_layers: int
    decoder_reads_source: bool  # UdS; Transference's decoder reads the mt encoder alone
    tied: bool  # one matrix for all embeddings and the classifier; otherwise only mt and pe share theirs
    only_pe_pieces: bool  # pieces that no pe holds are neither written nor smoothed towards
    copy_head: bool = False

    def __post_init__(self) -> None:
        layers = self.source_layers, self.mt_layers, self.decoder_layers
        if not all(0 < count <= _MOST_LAYERS for count in layers) or not 0 < self.width <= _WIDEST:
            raise ValueError(f"a model has up to {_MOST_LAYERS} layers a stack, and is up to {_WIDEST} wide")
        if self.heads < 1:
            raise ValueError("a model needs a head")
