"""Teach a small network to play by temporal differences, in plain numpy.

The network plays itself in many games at once. After each play, its opinion of the position before
moves towards its opinion of the position after, and at the end of a game towards the result.
Now and then it meets the bot of heuristic_bot.py, and those duels make the learning curve.

The plot needs matplotlib.
"""

import argparse

import numpy as np
from heuristic_bot import HeuristicBot
from matplotlib.figure import Figure

from backgammon import batch, bots

# The outputs are the chances to win, win a gammon, win a backgammon, lose a gammon and lose a
# backgammon, for the side to move. These weights turn them into expected points, plus one.
POINTS = np.float32([2, 1, 1, -1, -1])
# The outputs that are certain once the side to move has lost 1, 2 or 3 points.
LOST = np.float32([[0, 0, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 1, 1]])


class Network:
    """One hidden layer, trained by Adam. Calling it on rows makes it an evaluator."""

    def __init__(self, hidden=80, seed=0):
        rng = np.random.default_rng(seed)
        shapes = [(196, hidden), (hidden,), (hidden, 5), (5,)]
        self.weights = [rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
        self.means = [np.zeros_like(weight) for weight in self.weights]
        self.squares = [np.zeros_like(weight) for weight in self.weights]

    def forward(self, inputs):
        w1, b1, w2, b2 = self.weights
        hidden = np.maximum(inputs @ w1 + b1, 0)
        return hidden, 0.5 + 0.5 * np.tanh(0.5 * (hidden @ w2 + b2))

    def __call__(self, boards):
        return self.forward(batch.encode(boards))[1]

    def learn(self, boards, targets, rate):
        """One step down the cross-entropy between the outputs and the targets."""
        inputs = batch.encode(boards)
        hidden, outputs = self.forward(inputs)
        error = (outputs - targets) / len(boards)
        back = (error @ self.weights[2].T) * (hidden > 0)
        gradients = [inputs.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0)]
        for weight, mean, square, gradient in zip(
            self.weights, self.means, self.squares, gradients, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-8)


def turn_round(chances):
    """The same chances as the other player sees them."""
    return np.column_stack([1 - chances[:, 0], chances[:, 3:5], chances[:, 1:3]])


def self_play_step(network, games, rate):
    """One play in every game, and one lesson from them."""
    after, offsets = games.legal_plays()
    chances = network(after)
    outcomes = batch.outcomes(after)
    over = outcomes < 0
    chances[over] = LOST[-outcomes[over] - 1]
    best = batch.argmax(-(chances @ POINTS), offsets)  # minus: `after` is the opponent's view
    network.learn(games.boards, turn_round(chances[best]), rate)
    games.step(best)


def train(network, steps, duels, duel_games, seed):
    """Yields the positions learnt from so far, and the result of a duel at that moment."""
    games = batch.Games(256, seed=seed)
    # Most is learnt early, so the duels come closer together there.
    stops = {round(steps * (number / duels) ** 2) for number in range(duels + 1)}
    for step in range(steps + 1):
        if step:
            self_play_step(network, games, rate=0.003 * (1.02 - step / steps))
        if step in stops:
            result = bots.duel(bots.GreedyBot(network), HeuristicBot(), games=duel_games, seed=step)
            yield step * len(games.boards), result


def plot(curve, path):
    millions = [positions / 1e6 for positions, _ in curve]
    points = np.array([result.points_per_game for _, result in curve])
    margins = np.array([result.margin for _, result in curve])
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(millions, points, marker="o", label="the network")
    axes.fill_between(millions, points - margins, points + margins, alpha=0.25, label="95% margin")
    axes.axhline(0, color="grey", linestyle="--", label="level with the heuristic bot")
    axes.set(xlabel="positions of self-play (millions)", ylabel="points per game")
    axes.set_title("TD self-play against the heuristic bot")
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=150)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=15000, help="plays in each of 256 games")
    parser.add_argument("--duels", type=int, default=10, help="points on the curve after the first")
    parser.add_argument("--duel-games", type=int, default=400, help="games in each duel")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="learning_curve.png", help="where to save the curve")
    options = parser.parse_args()

    network = Network(seed=options.seed)
    curve = []
    for positions, result in train(
        network, options.steps, options.duels, options.duel_games, options.seed
    ):
        curve.append((positions, result))
        print(f"{positions:>10,} positions: {result.points_per_game:+.2f} +/- {result.margin:.2f}")
    print(curve[-1][1])
    plot(curve, options.plot)
    print(f"The learning curve is in {options.plot}")


if __name__ == "__main__":
    main()
