"""What is measured of the model while it trains."""

from torch import Tensor

from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.precision import without_autocast
from mlm_clwe.lm.step import Step
from mlm_clwe.retrieval.alignment_score import alignment_score

ALIGNMENT_WORDS = 1000


def held_out_metrics(network: MultilingualLM, losses: Tensor, step: Step) -> dict[str, float]:
    """Each language's perplexity, and how closely each other one's words lie to the hub's."""
    perplexities = (losses / losses.new_tensor(step.predictions)).exp().tolist()
    with without_autocast(losses.device):
        hub, *others = (
            network.word_vectors(language, min(size, ALIGNMENT_WORDS))
            for language, size in enumerate(network.sizes)
        )
        alignments = [alignment_score(hub, other) for other in others]
    names = [f"perplexity/{name}" for name in network.languages]
    names += [f"alignment/{name}" for name in network.languages[1:]]
    return dict(zip(names, perplexities + alignments, strict=True))
