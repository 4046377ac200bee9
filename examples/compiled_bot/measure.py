"""After building (see setup.py), measure the compiled bot: python measure.py [GAMES]"""

import sys

from lookahead import LookaheadBot

from backgammon import bots

if __name__ == "__main__":
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(bots.duel(LookaheadBot(), bots.RandomBot(), games=games))
