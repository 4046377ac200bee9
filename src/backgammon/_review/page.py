"""A review as one self-contained page."""

import functools
from typing import TYPE_CHECKING

from backgammon._base.messages import Message, Plural, translate
from backgammon._display import dice_page
from backgammon._review import steps, summaries
from backgammon._review.figures import decimal
from backgammon._review.findings import GRADES, Findings, all_decisions
from backgammon._review.words import MARKS, Words

if TYPE_CHECKING:
    import jinja2


def html(review: Findings, language: str) -> str:
    words = Words(review.players, language, fenced=True)
    return render(
        "review.html",
        language,
        review=review,
        words=words,
        steps=steps.packed(list(steps.of_review(review, words))),
        has_steps=bool(all_decisions(review)),
    )


def render(template: str, language: str, **values: object) -> str:
    return _environment(language).get_template(template).render(values)


@functools.cache
def _environment(language: str) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("backgammon._review", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: translate(value, language) if isinstance(value, Message) else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(
        Message=Message,
        Plural=Plural,
        GRADES=GRADES,
        MARKS=MARKS,
        checker=dice_page,
        decimal=decimal,
        language=language,
        summaries=summaries,
    )
    return environment
