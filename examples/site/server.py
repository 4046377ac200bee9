"""A game site. It knows no rule of the game, and keeps nothing in memory between requests.

Each seat has a random link. A change is stored only if the match's version is the one that the
player saw, so a page can safely send a request again. A timed game begins only while both pages
are open, and the clocks stand still while the server is down.

pip install -e ".[site]"
python examples/site/server.py
"""

import argparse
import contextlib
import hashlib
import secrets
import sqlite3
import threading
import time
import unicodedata
import weakref
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import uvicorn
from fastapi import Body, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

import backgammon as bg
from backgammon import coach, draw
from backgammon.formats import json

STATIC = Path(__file__).parent / "static"
TABLES = """CREATE TABLE IF NOT EXISTS matches (white TEXT PRIMARY KEY, black TEXT UNIQUE,
                level TEXT, save TEXT, secret BLOB, version INTEGER);
            CREATE TABLE IF NOT EXISTS visits (link TEXT PRIMARY KEY, time REAL);
            CREATE TABLE IF NOT EXISTS requests (link TEXT PRIMARY KEY, request TEXT);
            CREATE TABLE IF NOT EXISTS uptime (id INTEGER PRIMARY KEY, beat REAL, downtime REAL)"""
JOINERS = "\u200c\u200d"  # Invisible, but part of Persian words and of emoji.
MONEY = bg.Variant(
    jacoby=True,
    beavers=True,
    raccoons=True,
    automatic_doubles=1,
    cube_limit=64,
    winner_starts=False,
)
AWAY = 5  # A player whose page has not asked for so many seconds is not there.
BEAT = 0.5  # The server notes so often, in seconds, that it is running.
SILENCE = 1.5  # If it has not for so long, it was down.
GRACE = 3  # Once it is back, the clocks wait so long for the pages, which ask every 1.5 seconds.

Language = Literal["en", "tr"]
Name = Annotated[str, Field(max_length=30)]


@contextlib.asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    def keep_beating() -> None:
        while not stopped.wait(BEAT):
            with contextlib.suppress(sqlite3.OperationalError):  # That counts as being down.
                beat(is_start=False)

    stopped = threading.Event()
    beat(is_start=True)
    threading.Thread(target=keep_beating, daemon=True).start()
    yield
    stopped.set()


app = FastAPI(openapi_url=None, lifespan=lifespan)
app.state.database = Path("site.sqlite")
app.state.at_work = weakref.WeakValueDictionary()
app.add_middleware(GZipMiddleware)
app.mount("/static", StaticFiles(directory=STATIC))


class NewMatch(BaseModel):
    names: tuple[Name, Name]
    variant: Literal["backgammon", "tavla", "money"] = "backgammon"
    length: int = Field(5, le=25)
    level: str | None = None  # of the coach, who plays Black; None for a friend
    reserve: float | None = None  # seconds; None for no clocks


@contextlib.contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    app.state.database.touch(mode=0o600, exist_ok=True)  # It holds the seeds and the links.
    with contextlib.closing(sqlite3.connect(app.state.database)) as database, database:
        database.row_factory = sqlite3.Row
        database.executescript(TABLES)
        yield database


def query(sql: str, *values: object) -> sqlite3.Row | None:
    """Run one statement, as a transaction of its own."""
    with transaction() as database:
        return next(iter(database.execute(sql, values).fetchall()), None)


def last_beat() -> tuple[float, float]:
    """When the server was last known to run, and for how long it had been down until then."""
    row = query("SELECT beat, downtime FROM uptime")
    return (row["beat"], row["downtime"]) if row else (time.time(), 0.0)


def beat(*, is_start: bool) -> None:
    """Note that the server runs. After a silence, count it and the grace to come as downtime."""
    (last, downtime), now = last_beat(), time.time()
    if is_start or not last - GRACE <= now <= last + SILENCE:
        last, downtime = now + GRACE, downtime + now + GRACE - last
    query("REPLACE INTO uptime VALUES (0, ?, ?)", max(last, now), downtime)


def site_time() -> float:
    """The timer of every match: the time of day, less all the time that the server was down."""
    (last, downtime), now = last_beat(), time.time()
    return (now if last <= now <= last + SILENCE else last) - downtime


def tidy(name: str) -> str:
    """A name without invisible characters, except for joiners inside a word."""
    kept = "".join(c for c in name if c.isprintable() or c.isspace() or c in JOINERS)
    return " ".join(filter(None, (word.strip(JOINERS) for word in kept.split())))


def told_apart(names: tuple[str, str]) -> tuple[str, str]:
    """The library calls a player with no name by their colour. Equal names get a number."""
    white, black = map(tidy, names)
    unseen = dict.fromkeys(map(ord, JOINERS))
    one, other = (
        unicodedata.normalize("NFC", name.translate(unseen))
        for name in (white or "White", black or "Black")
    )
    if one.casefold() == other.casefold():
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
    """A match, as loaded for the player who has this link. Loading records a loss on time."""

    def __init__(self, link: str) -> None:
        sql = "SELECT * FROM matches LEFT JOIN requests ON link = ? WHERE white = ? OR black = ?"
        row = query(sql, link, link, link)
        if row is None:
            raise HTTPException(404)
        self.link, self.row, self.version, self.secret = link, row, row["version"], row["secret"]
        self.player = bg.Player.WHITE if link == row["white"] else bg.Player.BLACK
        self.last_request = row["request"]
        self.friend = row["black"] if link == row["white"] else row["white"]
        dice = bg.FairDice(self.secret)
        match = json.loads(row["save"], dice=dice, timer=site_time)
        assert isinstance(match, bg.Match)
        self.match = match
        if not self.game().is_over and self.match.check_time():
            self.save()

    def game(self, number: int | None = None) -> bg.Game:
        """The game with this number, or else the latest."""
        if number is not None and not 1 <= number <= len(self.match.games):
            raise HTTPException(404)
        return self.match.games[-1 if number is None else number - 1]

    def save(self, request: str = "") -> None:
        """Let the coach answer, and store it all, unless another request came first.

        `request` is the page's name for the change. If the reply is lost, a view tells the page
        that the change was made.
        """
        while self.row["level"] and self.game().to_act is bg.Player.BLACK:
            if self.game().phase is bg.Phase.ROLL and self.awaits_seed(bg.Player.WHITE):
                break
            if not self.match.check_time():
                coach.Coach.at_level(self.row["level"], seed=self.version).act(self.game())
        sql = "UPDATE matches SET save = ?, secret = ?, version = version + 1 "
        sql += "WHERE white = ? AND version = ?"
        values = (json.dumps(self.match), self.secret, self.row["white"], self.version)
        with transaction() as database:
            if not database.execute(sql, values).rowcount:
                raise HTTPException(409)
            if request:
                database.execute("REPLACE INTO requests VALUES (?, ?)", (self.link, request))
                self.last_request = request
        self.version += 1

    def awaits_seed(self, player: bg.Player) -> bool:
        """Whether this player's page has yet to add its seed. The coach adds none."""
        return self.game().view(player)["can_seed"]

    def friend_seen(self) -> float:
        """When the other player's page last asked, in `site_time`; or 0."""
        visit = query("SELECT time FROM visits WHERE link = ?", self.friend)
        return visit["time"] if visit else 0

    def needs_friend(self) -> bool:
        """Whether a timed game between two people is yet to begin."""
        has_begun = self.game().dice_thrown and not self.game().is_over
        return bool(self.friend and self.match.clock and not self.match.is_over and not has_begun)

    def is_waiting(self) -> bool:
        return self.needs_friend() and self.friend_seen() < site_time() - AWAY

    def hear_from_friend(self) -> None:
        """Before the clocks start, wait for the other page to ask again. It may just have gone."""
        seen = self.friend_seen()
        while self.needs_friend() and self.friend_seen() == seen:
            if self.is_waiting():
                raise HTTPException(409)
            time.sleep(0.1)

    def view(self, language: str, known: int = -1) -> dict[str, object]:
        """`known` is the version that the page has. It is not sent the larger parts again."""
        rematch = query("SELECT 1 FROM matches WHERE white = ?", rematch_link(self.row["white"]))
        view = {
            "version": self.version,
            "last_request": self.last_request,
            "variant": self.match.variant.name,
            "has_come": bool(self.friend_seen()),
            "is_waiting": self.is_waiting(),
            "awaits_seed": bool(self.friend) and self.awaits_seed(self.player.opponent),
            "has_rematch": bool(self.friend and rematch),
            **self.match.view(self.player, language=language),
        }
        if known != self.version:
            *earlier, game = self.match.games
            dice = game.dice if bg.Action.PLAY in game.actions(self.player) else None
            view["draft"] = bg.Draft(game.position, dice).view() if dice else None
            view["previous"] = earlier[-1].view(self.player, language=language) if earlier else None
        return view


@contextlib.contextmanager
def changing(link: str, version: int, request: str) -> Iterator[Seat]:
    """A seat whose match is saved afterwards. The page must have seen the latest version."""
    # A second copy of a slow request waits for the first, so the coach does not think twice.
    with app.state.at_work.setdefault(link, threading.Lock()):
        seat = Seat(link)
        if version != seat.version or seat.is_waiting():
            raise HTTPException(409)
        yield seat
        seat.save(request)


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
def view(link: str, version: int = -1, language: Language = "en") -> dict[str, object]:
    seat = Seat(link)
    query("REPLACE INTO visits VALUES (?, ?)", link, site_time())
    return seat.view(language, version)


@app.post("/seat/{link}/act")
def act(
    link: str,
    version: int,
    body: Annotated[Any, Body()],
    request: str = "",
    language: Language = "en",
) -> object:
    with changing(link, version, request) as seat:
        if isinstance(body, dict) and body.get("action") == "roll":
            seat.hear_from_friend()
        seat.game().apply(body, by=seat.player)
    return seat.view(language)


@app.post("/seat/{link}/next")
def next_game(link: str, version: int, request: str = "", language: Language = "en") -> object:
    with changing(link, version, request) as seat:
        dice = bg.FairDice()
        seat.match.new_game(dice=dice)
        seat.secret = dice.secret
    return seat.view(language)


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
