"""Every seed method and solver by name. A function's keyword-only arguments are its options."""

from collections.abc import Callable

from torch import Tensor

from mlm_clwe.mapping.seeds import adversarial, geometric, lexical, reranking, transport
from mlm_clwe.mapping.solvers import linear, orthogonal, trained
from mlm_clwe.mapping.steps import Fit


def _by_name(*functions: Callable) -> dict[str, Callable]:
    return {function.__name__.replace("_", "-"): function for function in functions}


SEEDS: dict[str, Callable[..., Tensor]] = _by_name(
    lexical.dictionary,
    lexical.identical,
    lexical.numerals,
    lexical.cognates,
    lexical.shared,
    geometric.sorted_similarities,
    geometric.sorted_profiles,
    geometric.icp,
    adversarial.adversarial,
    adversarial.adversarial_autoencoder,
    adversarial.wasserstein_gan,
    transport.emdot,
    transport.sinkhorn,
    transport.gromov_wasserstein,
    transport.wasserstein_procrustes,
    transport.density_matching,
    reranking.classifier,
)
SOLVERS: dict[str, Callable[..., Fit]] = _by_name(
    orthogonal.procrustes,
    orthogonal.noise_aware,
    linear.least_squares,
    linear.multistep,
    linear.cca,
    linear.middle,
    linear.geomm,
    linear.profiles,
    trained.soft_orthogonal,
    trained.max_margin,
    trained.rcsls,
    trained.network,
)
