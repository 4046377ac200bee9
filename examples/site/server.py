"""A game site. It knows no rule of the game, and keeps nothing in memory between requests.

Each seat has a random link. A change is stored only if the match's version is the one that the
player saw, so a page can safely send a request again. A timed game begins only while both pages
are open.

pip install -e ".[site]"
python examples/site/server.py
"""

import argparse
import contextlib
import hashlib
import secrets
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import uvicorn
from fastapi import Body, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

import backgammon as bg
from backgammon import coach, draw
from backgammon.formats import json

STATIC = Path(__file__).parent / "static"
TABLES = """CREATE TABLE IF NOT EXISTS matches (white TEXT PRIMARY KEY, black TEXT UNIQUE,
                level TEXT, save TEXT, secret BLOB, version INTEGER);
            CREATE TABLE IF NOT EXISTS visits (link TEXT PRIMARY KEY, time REAL)"""
MONEY = bg.Variant(
    jacoby=True,
    beavers=True,
    raccoons=True,
    automatic_doubles=1,
    cube_limit=64,
    winner_starts=False,
)
AWAY = 10  # A player whose page has not asked for so many seconds is not there.

Language = Literal["en", "tr"]
Name = Annotated[str, Field(max_length=30)]

app = FastAPI(openapi_url=None)
app.state.database = Path("site.sqlite")
app.mount("/static", StaticFiles(directory=STATIC))


class NewMatch(BaseModel):
    names: tuple[Name, Name]
    variant: Literal["backgammon", "tavla", "money"] = "backgammon"
    length: int = Field(5, le=25)
    level: str | None = None  # of the coach, who plays Black; None for a friend
    reserve: float | None = None  # seconds; None for no clocks


def query(sql: str, *values: object) -> sqlite3.Row | None:
    """Run one statement, as a transaction of its own."""
    app.state.database.touch(mode=0o600, exist_ok=True)  # It holds the seeds and the links.
    with contextlib.closing(sqlite3.connect(app.state.database)) as database, database:
        database.row_factory = sqlite3.Row
        database.executescript(TABLES)
        return next(iter(database.execute(sql, values).fetchall()), None)


def told_apart(names: tuple[str, str]) -> tuple[str, str]:
    """The library calls a player with no name by their colour. Equal names get a number."""
    white, black = (" ".join("".join(filter(str.isprintable, name)).split()) for name in names)
    if (white or "White").casefold() == (black or "Black").casefold():
        return f"{white or black} 1", f"{black or white} 2"
    return white, black


def store(match: bg.Match, white: str, black: str | None, level: str | None) -> None:
    """Start a match at these links, unless they have one."""
    dice = bg.FairDice()
    match.new_game(dice=dice)
    values = (white, black, level, json.dumps(match), dice.secret)
    query("INSERT OR IGNORE INTO matches VALUES (?, ?, ?, ?, ?, 0)", *values)


def rematch_link(link: str) -> str:
    """It follows from the old link, so both players come to one rematch, whoever asks first."""
    return hashlib.sha256(link.encode()).hexdigest()


class Seat:
    """A match, as loaded for the player who has this link."""

    def __init__(self, link: str) -> None:
        row = query("SELECT * FROM matches WHERE white = ? OR black = ?", link, link)
        if row is None:
            raise HTTPException(404)
        self.row, self.version, self.secret = row, row["version"], row["secret"]
        self.player = bg.Player.WHITE if link == row["white"] else bg.Player.BLACK
        self.friend = row["black"] if link == row["white"] else row["white"]
        self.match: bg.Match = json.loads(row["save"], dice=bg.FairDice(self.secret))

    def game(self, number: int | None = None) -> bg.Game:
        """The game with this number, or else the latest."""
        if number is not None and not 1 <= number <= len(self.match.games):
            raise HTTPException(404)
        return self.match.games[-1 if number is None else number - 1]

    def save(self) -> None:
        """Let the coach answer, and store it all, unless another request came first."""
        while self.row["level"] and self.game().to_act is bg.Player.BLACK:
            if self.game().phase is bg.Phase.ROLL and self.awaits_seed(bg.Player.WHITE):
                break
            if not self.match.check_time():
                coach.Coach.at_level(self.row["level"], seed=self.version).act(self.game())
        sql = "UPDATE matches SET save = ?, secret = ?, version = version + 1 "
        sql += "WHERE white = ? AND version = ? RETURNING version"
        if not query(sql, json.dumps(self.match), self.secret, self.row["white"], self.version):
            raise HTTPException(409)
        self.version += 1

    def awaits_seed(self, player: bg.Player) -> bool:
        """Whether this player's page has yet to add its seed. The coach adds none."""
        return self.game().view(player)["can_seed"]

    def friend_seen(self) -> float:
        """When the other player's page last asked, or 0."""
        visit = query("SELECT time FROM visits WHERE link = ?", self.friend)
        return visit["time"] if visit else 0

    def is_waiting(self) -> bool:
        """Whether a timed game is yet to begin, and the other player is not there to see it."""
        if not self.friend or not self.match.clock or self.match.is_over:
            return False
        has_begun = self.game().dice_thrown and not self.game().is_over
        return not has_begun and self.friend_seen() < time.time() - AWAY

    def view(self, language: str) -> dict[str, object]:
        rematch = query("SELECT 1 FROM matches WHERE white = ?", rematch_link(self.row["white"]))
        return {
            "version": self.version,
            "has_come": bool(self.friend_seen()),
            "is_waiting": self.is_waiting(),
            "awaits_seed": bool(self.friend) and self.awaits_seed(self.player.opponent),
            "has_rematch": bool(self.friend and rematch),
            **self.match.view(self.player, language=language),
        }


@contextlib.contextmanager
def changing(link: str, version: int) -> Iterator[Seat]:
    """A seat whose match is saved afterwards. The page must have seen the latest version."""
    seat = Seat(link)
    if version != seat.version or seat.is_waiting():
        raise HTTPException(409)
    yield seat
    seat.save()


@app.exception_handler(bg.BackgammonError)
def refuse(request: Request, error: bg.BackgammonError) -> Response:
    language = "tr" if request.query_params.get("language") == "tr" else "en"
    return JSONResponse({"code": error.code, "message": error.message(language)}, 400)


@app.exception_handler(RequestValidationError)
def refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, and fails where that is not valid JSON."""
    return JSONResponse({"code": "invalid", "message": error.errors()[0]["msg"]}, 422)


@app.exception_handler(404)
def not_found(request: Request, error: Exception) -> Response:
    """The page says in the visitor's language that there is nothing here."""
    return HTMLResponse((STATIC / "index.html").read_bytes(), 404)


@app.get("/")
@app.get("/seat/{link}")
def page() -> Response:
    return FileResponse(STATIC / "index.html")


@app.get("/library.js")
def library() -> Response:
    return Response(draw.dice_badge() + draw.board_script(), media_type="text/javascript")


@app.post("/matches")
def open_match(new: NewMatch) -> list[str | None]:
    """White's link, and Black's unless the coach sits there."""
    if new.level:
        coach.Coach.at_level(new.level)  # Refuses an unknown level before anything is stored.
    clock = None if new.reserve is None else bg.Clock(reserve=new.reserve, delay=12)
    is_money = new.variant == "money"
    length, variant = (None, MONEY) if is_money else (new.length, bg.Variant.from_name(new.variant))
    match = bg.Match(length, variant=variant, players=told_apart(new.names), clock=clock)
    white, black = secrets.token_urlsafe(), None if new.level else secrets.token_urlsafe()
    store(match, white, black, new.level)
    return [white, black]


@app.post("/seat/{link}/rematch")
def rematch(link: str) -> str:
    """This player's link to another match like this one."""
    seat = Seat(link)
    old, row = seat.match, seat.row
    if not old.is_over:
        raise HTTPException(409)
    match = bg.Match(old.length, variant=old.variant, players=old.players, clock=old.clock)
    black = row["black"] and rematch_link(row["black"])
    store(match, rematch_link(row["white"]), black, row["level"])
    return rematch_link(link)


@app.get("/seat/{link}/view")
def view(link: str, language: Language = "en") -> dict[str, object]:
    seat = Seat(link)
    query("REPLACE INTO visits VALUES (?, ?)", link, time.time())
    if not seat.match.is_over and seat.match.check_time():
        seat.save()
    return seat.view(language)


@app.post("/seat/{link}/act")
def act(link: str, version: int, body: Annotated[Any, Body()], language: Language = "en") -> object:
    with changing(link, version) as seat:
        seat.game().apply(body, by=seat.player)
    return seat.view(language)


@app.post("/seat/{link}/next")
def next_game(link: str, version: int, language: Language = "en") -> object:
    with changing(link, version) as seat:
        dice = bg.FairDice()
        seat.match.new_game(dice=dice)
        seat.secret = dice.secret
    return seat.view(language)


@app.post("/seat/{link}/draft")
def draft(link: str, moves: list[tuple[int, int]]) -> object:
    """The board after the moves that the page has made so far. The game does not change."""
    seat = Seat(link)
    game = seat.game()
    if bg.Action.PLAY not in game.actions(seat.player) or game.dice is None:
        raise HTTPException(409)
    draft = bg.Draft(game.position, game.dice)
    for source, target in moves:
        draft.move(source, target)
    return draft.view()


@app.get("/seat/{link}/review/{number}")
def review(link: str, number: int, language: Language = "en") -> Response:
    game = Seat(link).game(number)
    if not game.is_over:
        raise HTTPException(404)
    return HTMLResponse(coach.Coach().review(game).to_html(language=language))


@app.get("/seat/{link}/dice/{number}")
def dice(link: str, number: int, language: Language = "en") -> Response:
    return HTMLResponse(draw.dice_checker(Seat(link).game(number), language=language))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the game site on this computer only.")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--database", type=Path, default=app.state.database)
    arguments = parser.parse_args()
    app.state.database = arguments.database
    # An access log would hold the players' links.
    uvicorn.run(app, host="127.0.0.1", port=arguments.port, access_log=False)
