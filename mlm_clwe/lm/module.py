"""The Lightning module around the multilingual language model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Self

import torch
from pytorch_lightning import Callback, LightningModule
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel
from torch.optim.lr_scheduler import LambdaLR

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.corpus.corpus import Corpus, Vocabulary, same_words
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.checkpoint import FORMAT_VERSION, KEY, Checkpoint, Progress, plain_vocabularies
from mlm_clwe.lm.data import CorpusDataModule
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.optimiser import build_optimiser, clip_gradients
from mlm_clwe.lm.pacing import STEPS_PER_REVIEW, Pacer
from mlm_clwe.lm.plan import in_batches
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings
from mlm_clwe.lm.step import Step
from mlm_clwe.lm.validation import held_out_metrics
from mlm_clwe.lm.walk import Sentences

RATE_POWER = 0.5  # Under Adam, the learning rate follows the batch to this power.
_NO_EPOCH_LIMIT = (None, -1, 1000)  # Lightning puts 1000 where the user has named no limit


class JointLanguageModel(LightningModule):
    """Forward and backward LSTM language models that all languages share.

    `vocabularies` are corpora, the hub first, and `anchors` the word pairs that steer training.
    Train it on a `CorpusDataModule` of the same corpora. It logs `loss` and `learning_rate` and,
    on held-out text, `perplexity/<language>` and `alignment/<language>`. With no limit, or
    Lightning's fallback of 1,000 epochs, training is as long as `train`'s. A subclass's own
    parameters join the optimiser.
    """

    def __init__(
        self,
        vocabularies: Sequence[Vocabulary],
        anchors: Anchors | None = None,
        model: ModelSettings | None = None,
        optimiser: OptimiserSettings | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.optimiser_settings, self.seed = optimiser or OptimiserSettings(), seed
        self.progress = Progress()
        self.metadata: dict[str, Any] = {}
        """More settings for the checkpoints to record, as plain values."""
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            self.network = MultilingualLM(vocabularies, model or ModelSettings())
        self.set_anchors(anchors)
        for language, vectors in anchors.vectors.items() if anchors else ():
            self.network.start_from(self.network.number_of(language), torch.tensor(vectors))
        # The network exchanges the few entries of these that a step used.
        names = (f"network.{name}" for name, _ in self.network.named_parameters())
        by_word = [name for name in names if name.startswith(("network.table", "network.biases"))]
        DistributedDataParallel._set_params_and_buffers_to_ignore_for_model(self, by_word)

    def set_anchors(self, anchors: Anchors | None) -> None:
        """Replace the word pairs that steer training."""
        pairs, weights = (anchors.pairs, anchors.weights) if anchors else ({}, {})
        number_of = self.network.number_of
        self.network.set_anchors(
            {number_of(language): each for language, each in pairs.items()},
            {number_of(language): each for language, each in weights.items()},
        )

    def forward(self, step: Step) -> Tensor:
        """For each language, the summed loss of its `step.predictions`."""
        return self.network(step)

    def embeddings(self) -> list[Embeddings]:
        """The model's own vectors for each vocabulary, without refinement."""
        return self.network.embeddings()

    def perplexity(self, texts: str | Iterable[str], language: str) -> float:
        """Of sentences, over both directions and each sentence's end, with the full softmax.

        All words outside the vocabulary are one class.
        """
        number, corpus = self.network.number_of(language), self._encode(texts, language)
        if not len(corpus.tokens):
            raise ClweError("a perplexity needs text with at least one word")
        nothing = Sentences(torch.zeros(0, 1, dtype=torch.long), torch.zeros(0, dtype=torch.long))
        loss = predictions = 0.0
        with self._evaluating():
            for _, own in in_batches(corpus, self.device):
                batch = [own if name == language else nothing for name in self.network.languages]
                step = self.network.collator(batch).to(self.device)
                loss += float(self(step)[number])
                predictions += step.predictions[number]
        return math.exp(loss / predictions)

    def states(self, texts: str | Iterable[str], language: str) -> list[Tensor]:
        """For each sentence, [tokens, 2 * hidden_size]: both LSTMs just after each token.

        The forward LSTM comes first. `tokenise` gives the tokens.
        """
        number, corpus = self.network.number_of(language), self._encode(texts, language)
        width = 2 * self.network.settings.hidden_size
        found = [torch.zeros(0, width, device=self.device)] * corpus.sentences
        with self._evaluating():
            for places, batch in in_batches(corpus, self.device):
                states = self.network.states(number, batch)
                for place, own, length in zip(places, states, batch.lengths, strict=True):
                    found[place] = own[:length]
        return found

    def tokenise(self, text: str, language: str) -> list[str]:
        """Cut text into words exactly as the language's corpus was cut."""
        return self.network.vocabularies[self.network.number_of(language)].policy.tokenise(text)

    def _encode(self, texts: str | Iterable[str], language: str) -> Corpus:
        texts = [texts] if isinstance(texts, str) else texts
        vocabulary = self.network.vocabularies[self.network.number_of(language)]
        return vocabulary.encode([self.tokenise(text, language) for text in texts])

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        was_training = self.training
        try:
            with torch.no_grad():
                self.eval()
                yield
        finally:
            self.train(was_training)

    @property
    def data(self) -> CorpusDataModule:
        data = getattr(self.trainer, "datamodule", None)
        if not isinstance(data, CorpusDataModule):
            raise ClweError("give the Trainer a CorpusDataModule along with this model")
        return data

    def setup(self, stage: str) -> None:
        if not same_words(self.network.vocabularies, self.data.corpora):
            raise ClweError("the data has other languages or words than the model was made with")
        if self.trainer.precision not in ("32-true", "bf16-mixed"):
            raise ClweError(f"precision must be 32 or bf16-mixed, not {self.trainer.precision}")
        if stage == "fit":
            self.train()
            self.network.table.sparse_gradient = False  # unless our own optimiser asks for it

    def teardown(self, stage: str) -> None:
        self.network.replay.clear()

    def configure_callbacks(self) -> Sequence[Callback]:
        return [Pacer()]

    def configure_optimizers(self) -> Any:
        added = [v for name, v in self.named_parameters() if not name.startswith("network.")]
        optimiser = build_optimiser(self.network, self.optimiser_settings, added)
        boost = self.data.plan.budget.scale**RATE_POWER
        schedule = LambdaLR(optimiser, lambda _: boost * self._share_of_peak_rate())
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, gradient_clip_algorithm: Any = None
    ) -> None:
        given = gradient_clip_val
        limit = self.optimiser_settings.clip_norm if given is None else given
        clip_gradients(self.parameters(), limit, gradient_clip_algorithm == "value")

    @property
    def steps(self) -> int:
        """The length of training: the Trainer's, if it has a limit, and otherwise the data's."""
        trainer = self.trainer
        if trainer.max_steps >= 0 or trainer.max_epochs not in _NO_EPOCH_LIMIT:
            return max(int(trainer.estimated_stepping_batches), 1)
        return math.ceil(len(self.data.plan) / trainer.accumulate_grad_batches)

    @property
    def share_done(self) -> float:
        """Of the steps or of the time allowed, whichever is more."""
        minutes = self.data.settings.max_minutes
        by_time = self.progress.seconds / (60 * minutes) if minutes and self.global_step else 0
        return min(max(self.global_step / self.steps, by_time), 1)

    def _share_of_peak_rate(self) -> float:
        settings = self.data.settings
        if settings.schedule == "constant":
            return 1.0
        middle = min(self.share_done + 0.5 / self.steps, 1)
        return min(middle / settings.warmup, (1 - middle) / (1 - settings.warmup))

    @property
    def _logs_step(self) -> bool:
        """Logging is slow beside a GPU's step, so it skips the steps that nothing reads."""
        number, asked = self.global_step + 1, getattr(self.trainer, "log_every_n_steps", 1)
        interval = math.gcd(asked, STEPS_PER_REVIEW)
        return number == 1 or number % interval == 0 or number == self.steps

    def training_step(self, batch: Step, batch_idx: int = 0) -> Tensor:
        """The paper's loss: summed over a sentence, and averaged over the step's sentences."""
        loss = self(batch).sum()
        if self._logs_step:
            rate = self.trainer.optimizers[0].param_groups[0]["lr"]
            mean = loss.detach() / max(sum(batch.predictions), 1)
            self.log("loss", mean, prog_bar=mean.is_cpu, batch_size=1)  # A bar waits for a GPU.
            self.log("learning_rate", torch.tensor(rate), batch_size=1)
        # DDP averages what here must be added.
        return loss * (self.trainer.world_size / self.data.plan.budget.batch_sentences.sum())

    def validation_step(self, batch: Step, batch_idx: int = 0) -> None:
        self.progress.metrics = held_out_metrics(self.network, self(batch), batch)
        self.log_dict(self.progress.metrics, prog_bar=True, batch_size=1, sync_dist=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        settings = {**self.metadata, "seed": self.seed}
        for name, own in (("model", self.network.settings), ("optimiser", self.optimiser_settings)):
            settings |= {f"{name}.{key}": value for key, value in asdict(own).items()}
        checkpoint[KEY] = {
            "format_version": FORMAT_VERSION,
            "settings": settings,
            "vocabularies": plain_vocabularies(self.network.vocabularies),
            "progress": asdict(self.progress),
        }

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.progress = Progress(**checkpoint[KEY]["progress"] | {"finished": False})

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: Any, *options: Any, **changes: Any) -> Self:
        """As Lightning's. The words and settings come from the file, and no code is run."""
        arguments = Checkpoint(checkpoint_path).arguments() | changes
        arguments["weights_only"] = True
        return super().load_from_checkpoint(checkpoint_path, *options, **arguments)
