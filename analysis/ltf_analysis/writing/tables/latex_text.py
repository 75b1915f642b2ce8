"""Any text as ASCII that pdflatex compiles with no package, and how wide it will be."""

import math
import unicodedata
from functools import cache

_SIGNS = (
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: "{" + sign + "}" for sign in "[]*`"}  # these would join a preceding \\ or ?
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": "$<$", ">": "$>$", "−": "$-$", "×": r"$\times$", "≤": r"$\le$", "≥": r"$\ge$", "²": "$^2$"}
    | {"–": "--", "—": "---", "…": r"\dots{}", "“": "``", "”": "''", "‘": "`", "’": "'", '"': "''"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}"}
)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_SIGNS |= {
    letter: f"$\\{name}$"
    for letter, name in zip(
        "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        f"{_GREEK} pi rho varsigma sigma tau upsilon phi chi psi omega "
        "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split(),
        strict=True,
    )
} | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030a\u030c\u0327", "`'^~=.\"rvc", strict=True)
)

_NARROW, _USUAL = " .,:;!'[]()ijltfrI", "0123456789acegosz/–"


def escape(text: str, break_beyond: float = math.inf) -> str:
    """A word that is wider than `break_beyond` em may break anywhere, and by preference after a sign."""
    words = unicodedata.normalize("NFC", text).split(" ")
    return " ".join(
        "".join(map(_breaking if width_of(word) > break_beyond else _spelling, word)) for word in words
    )


def _breaking(letter: str) -> str:
    return _spelling(letter) + rf"\penalty{500 if letter.isalnum() else 50}{{}}"


def width_of(text: str) -> float:
    """In em of Computer Modern, and never too little."""
    return sum(map(_width, text))


@cache
def _spelling(letter: str) -> str:
    """A letter that plain LaTeX lacks is shown as its Unicode number."""
    if letter in _SIGNS:
        return _SIGNS[letter]
    if not letter.isprintable():
        return " "
    if letter.isascii():
        return letter
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{_spelling(base)}}}"
    return _spelling(base) if marks and (base.isascii() or base in _SIGNS) else f"(U+{ord(letter):04X})"


@cache
def _width(letter: str) -> float:
    if _spelling(letter).startswith("(U+"):
        return 6.3
    if letter in _NARROW:
        return 0.29 if letter in ".,[]il" else 0.4
    if letter in _USUAL:
        return 0.505
    if letter in "MW—Æ…":
        return 1.35
    return 0.57 if letter.isascii() and letter.islower() and letter not in "mw" else 0.85
