"""The Jinja set-up of every page."""

from typing import TYPE_CHECKING

from backgammon._base.messages import Message, Plural, translate

if TYPE_CHECKING:
    import jinja2


def environment(language: str, *packages: str, **names: object) -> "jinja2.Environment":
    """Finds templates in these packages, and `document.html`, which a page extends.

    Every template sees `names`. What it prints is escaped, and translated if it is a message.
    """
    import jinja2  # Here, because printing a board imports this module too.

    loaders = [jinja2.PackageLoader(name, "") for name in (*packages, "backgammon._display")]
    made = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: translate(value, language) if isinstance(value, Message) else value,
    )
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    made.globals.update(names, Message=Message, Plural=Plural, language=language)
    return made
