"""How a metric's scores are shown. scikit-learn negates a loss; people read it as it is."""

import math
from typing import NamedTuple


class Scale(NamedTuple):
    name: str
    is_loss: bool

    @classmethod
    def of(cls, scoring: str) -> "Scale":
        return cls(scoring.removeprefix("neg_"), scoring.startswith("neg_"))

    @property
    def sign(self) -> int:
        return -1 if self.is_loss else 1

    @property
    def label(self) -> str:
        return self.labelled("{}")

    def labelled(self, phrase: str) -> str:
        """`phrase` around the metric's name, and for a loss which way is better."""
        text = phrase.format(self.name)
        return f"{text}, lower is better" if self.is_loss else text


class Digits(NamedTuple):
    """One precision for all the scores in a text, which the main score's error sets."""

    place: int  # of the last digit shown: -2 is hundredths
    exponent: int = 0  # a power of ten that is written out, for very small or large units

    @classmethod
    def of(cls, score: float, error: float) -> "Digits":
        """The last digit is the first one of twice the error, but two to four are shown."""
        largest = max(abs(score), 0.0 if math.isnan(error) else error)
        size = math.floor(math.log10(largest)) if 0 < largest < math.inf else 0
        place = size - 2
        if 0 < error < math.inf:
            place = min(max(math.floor(math.log10(2 * error)), size - 3), size - 1)
        return cls(place, 0 if -5 < size < 9 else size)

    def __call__(self, value: float) -> str:
        if math.isnan(value):
            return "unknown"
        if self.place > -2 and 0 < abs(value) < 10.0**self.place:  # it would read as 0
            return f"{value:z,.{max(1 - math.floor(math.log10(abs(value))), 0)}f}"
        scaled, decimals = value / 10.0**self.exponent, self.exponent - self.place
        text = f"{round(scaled, decimals):z,.{max(decimals, 0)}f}"
        return f"{text}e{self.exponent}" if self.exponent else text

    def with_error(self, value: float, error: float) -> str:
        return self(value) if math.isnan(error) else f"{self(value)} ± {self(error)}"
