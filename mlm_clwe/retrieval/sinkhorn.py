"""Soft one-to-one matching."""

from torch import Tensor

_LEAST_EXPONENT = -30  # keeps the kernel and its scalings clear of slow denormal numbers


def sinkhorn_plan(scores: Tensor, temperature: float, rounds: int) -> Tensor:
    """The entropic transport plan between equal weights (Cuturi, 2013); each row sums to 1.

    A sure pair takes its column out of the other rows' reach. The plan overwrites `scores`, which
    is often the largest thing in memory.
    """
    # A constant in a row or column leaves the plan as it is, and stops underflow.
    scores.sub_(scores.amax(1, keepdim=True)).sub_(scores.amax(0))
    kernel = scores.div_(temperature).clamp_(min=_LEAST_EXPONENT).exp_()
    rows = kernel.new_ones(len(kernel))
    for _ in range(rounds):
        columns = 1 / (rows @ kernel)
        rows = 1 / (kernel @ columns)
    return kernel.mul_(columns).mul_(rows[:, None])
