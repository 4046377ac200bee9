"""Fits a network, and its pruning network, to labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from optimiser import ROUGH, Soap
from self_play import Labels
from torch.nn.functional import softplus

from backgammon import coach
from backgammon._analysis.probabilities import exclusive
from backgammon._engine.network import weights as file
from backgammon.batch import is_race

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# What the errors weigh, beside the cross-entropy of the probabilities: the differences between
# the plays of one roll, which are all that a choice depends on; and the corrections for the cube.
DIFFERENCES, CORRECTIONS = 2.5, 0.12
# The compiled network skips units that are zero, so a penalty keeps these shares active: of the
# first layer, whose units cost the most as they feed the widest one, and of later layers.
ACTIVE_SHARES = (0.22, 0.28)
# The weights that are used and saved are an average over about this many steps.
AVERAGED_STEPS = 250
# The pruning network must above all avoid large losses: one of this size counts double, and one
# of twice the size triple. It learns the order of so many plays of a roll.
NOTICEABLE_LOSS, LARGEST_LOSS, PLAYS_COMPARED = 0.015, 0.4, 12
# It is trained as if plays were kept within this much of the highest score. That sets its scale.
MARGIN = 3
POINTS = torch.tensor([1.0, 2, 3, -1, -2, -3], device=DEVICE)


class Batch(NamedTuple):
    rows: NDArray[np.int8]
    targets: NDArray[np.float32]
    rolls: torch.Tensor
    sizes: torch.Tensor

    def sums(self, values: torch.Tensor) -> torch.Tensor:
        """For each row, the sum of the values of its roll."""
        return values.new_zeros(len(self.sizes)).index_add(0, self.rolls, values)[self.rolls]


def batches(labels: Labels, rolls: int, count: int, rng: np.random.Generator) -> Iterator[Batch]:
    """So many batches, each with all the rows of so many random rolls."""
    starts = np.flatnonzero(np.diff(labels.rolls, prepend=-1, append=-1))
    for _ in range(count if len(labels.rows) else 0):
        chosen = rng.integers(len(starts) - 1, size=rolls)
        sizes = starts[chosen + 1] - starts[chosen]
        roll_of = np.repeat(np.arange(rolls), sizes)
        indexes = np.arange(len(roll_of)) + (starts[chosen] - sizes.cumsum() + sizes)[roll_of]
        yield Batch(labels.rows[indexes], labels.targets[indexes], tensor(roll_of), tensor(sizes))


def tensor(array: NDArray[np.generic]) -> torch.Tensor:
    return torch.from_numpy(array).to(DEVICE)


class Learner:
    """Rectifier layers, each a matrix whose last row is the bias."""

    def __init__(self, layers: list[NDArray[np.float32]]) -> None:
        self.layers = [tensor(layer.copy()) for layer in layers]
        self.averages = [layer.clone() for layer in self.layers]
        self.optimisers = [Soap(layer) for layer in self.layers]
        self.penalties = [0.0] * (len(layers) - 1)
        self.active = [0.0] * (len(layers) - 1)

    def forward(self, inputs: NDArray[np.float32]) -> list[torch.Tensor]:
        """Each layer's inputs, and last the outputs, which are ready for a loss's `backward`."""
        values, last = [tensor(inputs).to(ROUGH)], self.layers[-1]
        for layer in (layer.to(ROUGH) for layer in self.layers[:-1]):
            values.append(torch.addmm(layer[-1], values[-1], layer[:-1]).clamp_(0, 32))
        return [*values, torch.addmm(last[-1], values[-1].float(), last[:-1]).requires_grad_()]

    def step(self, values: list[torch.Tensor], loss: torch.Tensor, rate: float) -> None:
        # By hand below the outputs: autograd spends a third more time on copies.
        error = torch.autograd.grad(loss, values[-1])[0].to(ROUGH)
        for n in reversed(range(len(self.layers))):
            layer, inputs = self.layers[n], values[n]
            gradient = torch.cat([inputs.T @ error, error.sum(0, keepdim=True)]).float()
            if n:
                # The penalty is on what each unit feeds forward, so rescaling cannot dodge it.
                sizes = layer[:-1].norm(dim=1).add_(1e-6)
                push = self.penalties[n - 1] / len(inputs)
                gradient[:-1] += layer[:-1] * (push * inputs.sum(0) / sizes)[:, None]
                error = torch.addmm((push * sizes).to(ROUGH), error, layer[:-1].T.to(ROUGH))
                error = torch.ops.aten.threshold_backward(error, inputs, 0)
            self.optimisers[n].step(gradient, rate)
            layer.clamp_(-file.MAX_WEIGHT, file.MAX_WEIGHT)
            self.averages[n].lerp_(layer, 1 / AVERAGED_STEPS)

    def keep_sparse(self, values: list[torch.Tensor]) -> None:
        """Moves each wide layer's penalty a little towards the share of active units."""
        for n, units in enumerate(values[1:-1]):
            self.active[n] = float((units[:64] > 0).float().mean())
            if units.shape[1] > 128:
                change = 1.003 if self.active[n] > ACTIVE_SHARES[n > 0] else 0.997
                self.penalties[n] = min(max(self.penalties[n] * change, 1e-7), 2e-5)

    def arrays(self) -> list[NDArray[np.float32]]:
        return [average.cpu().numpy().copy() for average in self.averages]


def fit_network(learner: Learner, batch: Batch, rate: float) -> tuple[float, float]:
    """One step. Returns the mean squared errors of the equities, and of their differences."""
    values = learner.forward(coach.inputs(batch.rows))
    possible = tensor(_possible_outcomes(batch.rows))
    wanted = tensor(exclusive(batch.targets[:, :5])).clamp(min=0) * possible
    wanted /= wanted.sum(1, keepdim=True)
    logs = values[-1][:, :6].masked_fill(~possible, -1e4).log_softmax(1)

    errors = (logs.exp() - wanted) @ POINTS
    differences = (errors - batch.sums(errors) / batch.sizes[batch.rolls]).square().mean()
    win = wanted[:, :3].sum(1, keepdim=True).clamp(0, 1)
    corrections = 2 * (win * (1 - win)).sqrt() * values[-1][:, 6:] - tensor(batch.targets[:, 5:])
    loss = -(wanted * logs).sum(1).mean() + DIFFERENCES * differences
    learner.step(values, loss + CORRECTIONS * corrections.square().sum(1).mean(), rate)
    learner.keep_sparse(values)
    return errors.detach().square().mean().item(), differences.item()


def fit_pruning(learner: Learner, batch: Batch, rate: float, price: float) -> tuple[float, float]:
    """One step towards keeping few plays, among which is one that is as good as the best.

    `price` is the equity that it is worth to evaluate one play fewer. Returns the mean number of
    plays that were kept, and the mean equity that was lost.
    """
    values = learner.forward(coach.inputs(batch.rows)[:, : file.BOARD_INPUTS])
    scores, rolls = values[-1][:, 0], len(batch.sizes)
    tops = scores.new_zeros(rolls).scatter_reduce(
        0, batch.rolls, scores, "amax", include_self=False
    )
    # A play is kept where this is positive.
    room = MARGIN - (tops[batch.rolls] - scores)

    # Each roll's best plays in order. A roll with fewer repeats its worst.
    equities = tensor(batch.targets[:, 0])
    order = (batch.rolls * 16.0 - equities.double()).argsort()
    places = torch.arange(PLAYS_COMPARED + 1, device=DEVICE).minimum(batch.sizes[:, None] - 1)
    best = order[(batch.sizes.cumsum(0) - batch.sizes)[:, None] + places]
    losses = (equities[best[:, :1]] - equities[best]).clamp(max=LARGEST_LOSS)
    # If the n best plays are all dropped, the step from the nth to the next is lost.
    room_of_any = room[best[:, :-1]].cummax(1).values
    costs = (losses + losses.square() / NOTICEABLE_LOSS).diff() * softplus(-room_of_any)
    learner.step(values, (costs.sum() / price + room.sigmoid().sum()) / rolls, rate)
    return (room >= 0).sum().item() / rolls, (
        losses.diff() * (room_of_any < 0)
    ).sum().item() / rolls


def _possible_outcomes(rows: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Which outputs the compiled network's softmax runs over."""
    contact = ~is_race(rows)
    possible = np.ones((len(rows), 6), bool)
    possible[:, 1], possible[:, 4] = rows[:, 27] == 0, rows[:, 26] == 0
    possible[:, 2] = possible[:, 1] & (contact | (rows[:, :7] < 0).any(axis=1))
    possible[:, 5] = possible[:, 4] & (contact | (rows[:, 19:26] > 0).any(axis=1))
    return possible
