"""LaTeX to a picture, by ziamath. Only commands that draw mathematics are let through."""

from __future__ import annotations

import re
import threading
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from svm_desktop.contracts.errors import InputError

INK, ACCENT, MUTED = "#010101", "#020202", "#030303"
"""The colours in a picture, which whoever shows it replaces with the theme's."""

_EM = 20
_LONGEST = 400
_MOST_WORK = 6000
_COMMAND = re.compile(r"\\[A-Za-z]+")
_LAYOUT = {
    *("frac", "tfrac", "dfrac", "sqrt", "binom", "left", "right", "middle", "big", "Big"),
    *("bigl", "bigr", "Bigl", "Bigr", "limits", "quad", "qquad", "text", "textbf", "mathrm"),
    *("mathbf", "mathit", "mathbb", "mathcal", "boldsymbol", "operatorname", "color", "hat"),
    *("bar", "vec", "tilde", "overline", "underline", "underbrace", "overbrace", "underset"),
    *("overset", "displaystyle", "textstyle", "begin", "end"),
}
_LOCK = threading.Lock()  # All formulas read their glyphs from one open font.


@dataclass(frozen=True)
class Typeset:
    """`width` and `height` are in ems."""

    svg: str
    width: float
    height: float


@lru_cache(maxsize=512)
def typeset(latex: str) -> Typeset:
    # Here, so that the window opens without them.
    import ziamath
    from ziamath.tex import tex2mml

    _check_commands(latex)
    try:
        mathml = ElementTree.fromstring(tex2mml(latex))
        if _work(mathml) > _MOST_WORK:
            raise InputError("This formula is nested too deeply; split it into two.")
        mathml.set("mathcolor", INK)
        with _LOCK:
            ziamath.config.svg2 = False  # Qt draws no <symbol>.
            picture = ziamath.Math(mathml, size=_EM).svgxml()
    except InputError:
        raise
    except Exception as error:  # The libraries refuse with errors of any kind.
        raise InputError(
            "This formula cannot be typeset. Check that each brace has its partner, and that each "
            "command, _ and ^ has what it acts on."
        ) from error
    width, height = (float(picture.attrib[side]) / _EM for side in ("width", "height"))
    return Typeset(ElementTree.tostring(picture, encoding="unicode"), width, height)


def _check_commands(latex: str) -> None:
    """The library would print an unknown command's letters, and close a brace that is left open."""
    from latex2mathml.commands import FUNCTIONS, LIMIT
    from latex2mathml.symbols_parser import convert_symbol

    if len(latex) > _LONGEST:
        raise InputError(f"A formula may have up to {_LONGEST} letters; split this one.")
    for command in _COMMAND.findall(latex.replace("\\\\", " ")):
        if not (command[1:] in _LAYOUT or command in FUNCTIONS + LIMIT or convert_symbol(command)):
            raise InputError(f"“{command[:40]}” is not a command that a formula can use.")
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise InputError("A brace in this formula has no partner.")


def _work(element: ElementTree.Element) -> int:
    """ziamath lays out each level twice, so its time doubles with the depth."""
    return 1 + 2 * sum(map(_work, element))
