"""The settings of CG and CA at each size. sizes.yaml has where each differs from these."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import yaml

from pivot_analysis.classifiers.settings import (
    Count,
    Fraction,
    Limit,
    Positive,
    Switch,
    Weight,
    Whole,
    Widths,
    converted,
)
from pivot_analysis.errors import InputError

MODELS = ("cg", "ca")
ABLATION = "ca-no-adversary"
"""The run of CA with no weight on its adversary."""
MAX_BEAM = 64
_SIZES = yaml.safe_load(Path(__file__).with_name("sizes.yaml").read_bytes())


@dataclass(frozen=True)
class Settings:
    """The settings of one run. The defaults are those of CG's released code."""

    model: str = "cg"
    seed: Whole = 0  # the workflow gives the dataset's
    # Data
    min_count: Count = 5  # occurrences that put a word in the vocabulary
    max_words: Limit = None  # the size of the vocabulary
    max_length: Limit = None  # of a training sentence; unset, 5 above the 99.5th percentile
    batch_size: Annotated[int, {"type": "integer", "minimum": 2}] = 64
    # paired: half of each class, by length. matched: also of equal lengths.
    batching: Annotated[str, {"enum": ["shuffled", "paired", "matched"]}] = "shuffled"
    reshuffle: Switch = True  # new batches and noise in each pass
    word_shuffle: Whole = 0  # places that an input word may move
    word_dropout: Fraction = 0.0  # the share of input words that are blanked
    decoder_noise: Fraction = 0.0  # the share of the decoder's previous words that are random
    # Generator
    embedding_size: Count = 100
    style_size: Count = 200  # the GRU has this plus content_size units
    content_size: Count = 500
    attention_size: Count = 700  # CG only
    dropout: Fraction = 0.5
    content_noise: Weight = 0.0  # its standard deviation, on the content vector
    tied_output: Switch = False  # the output layer shares the embedding
    shortlist: Limit = None  # the softmax has this many frequent words and the batch's own
    # Critic: CG's classifier, or each of CA's discriminators
    filter_widths: Widths = (3, 4, 5)
    filters: Count = 128
    critic_dropout: Fraction = 0.5
    critic_learning_rate: Positive = 5e-4
    # Schedule
    epochs: Count = 12
    warmup_epochs: Whole = 10  # of reconstruction alone
    epoch_steps: Limit = None  # up to two passes; unset, one pass
    learning_rate: Positive = 5e-4
    beta1: Fraction = 0.9  # Adam's
    clip_norm: Annotated[float | None, {"type": ["number", "null"], "exclusiveMinimum": 0}] = None
    mixed_precision: Switch = True  # on a GPU
    # After the warm-up
    style_weight: Weight = 0.1  # of the classifier's or the adversary's loss
    temperature: Positive = 0.5  # of the Gumbel softmax
    # Its factor for each epoch.
    temperature_decay: Annotated[float, {"type": "number", "exclusiveMinimum": 0, "maximum": 1}] = (
        0.5
    )
    gate: Weight = 1.2  # CA only: both discriminators' losses must be below it
    rate_start: Weight = 1.0  # a factor on the learning rate
    rate_end: Weight = 1.0  # and that factor at the end
    single_pass: Switch = False  # one forward pass a step, with rewrites as long as the batch
    # Checks on dev
    checks_per_epoch: Count = 4
    dev_sentences: Count = 2000  # rewritten at each check
    # After training
    min_success: Annotated[float, {"type": "number", "minimum": 0, "maximum": 1}] = 0.87
    beam: Annotated[int, {"type": "integer", "minimum": 1, "maximum": MAX_BEAM}] = 1  # 1 is greedy
    test_sentences: Limit = None  # a fixed sample; unset, all

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f"Unknown transfer model {self.model!r}: choose cg or ca.")
        if not 0 <= self.warmup_epochs < self.epochs:
            raise InputError(
                f"{self.model}: warmup_epochs ({self.warmup_epochs}) must be at least 0 and "
                f"less than epochs ({self.epochs})."
            )
        if self.model == "ca" and self.batching == "shuffled":
            raise InputError("ca: the discriminators need batching to be paired or matched.")
        if self.batching != "shuffled" and self.batch_size % 2:
            raise InputError(f"{self.model}: {self.batching} batching needs an even batch_size.")

    @property
    def hidden_size(self) -> int:
        return self.style_size + self.content_size

    def affecting_weights(self, warmup: bool = False) -> dict[str, Any]:
        """The settings that can change the weights, in the whole run or in its warm-up."""
        unused = ["min_success", "beam", "test_sentences"]
        if warmup:
            unused += ["epochs", "style_weight", "temperature", "temperature_decay", "gate"]
            unused += ["rate_start", "rate_end", "single_pass"]
        if warmup and self.model == "ca":
            unused += ["critic_dropout", "critic_learning_rate"]
        return {name: value for name, value in asdict(self).items() if name not in unused}


def get_settings(model: str, size: str = "small", **overrides: Any) -> Settings:
    """The settings of `model` at `size`, with any of them overridden by name."""
    return Settings(**converted(Settings, {**_SIZES[size][model], **overrides, "model": model}))
