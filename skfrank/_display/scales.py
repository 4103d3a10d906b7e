"""How a metric's scores are shown. scikit-learn negates a loss; people read it as it is."""

import math
from typing import NamedTuple

_UNITLESS = "r2", "explained_variance", "matthews", "d2_"  # which may lie near 0, or far below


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

    @classmethod
    def of(cls, score: float, error: float, scale: Scale) -> "Digits":
        """The last digit is the first one of twice the error, but two to four are shown."""
        largest = max(abs(score), 0.0 if math.isnan(error) else error)
        size = math.floor(math.log10(largest)) if 0 < largest < math.inf else 0
        if not scale.is_loss and (scale.name.startswith(_UNITLESS) or 0.05 <= largest < 10):
            return cls(-3 if 0 < error < 0.005 else -2)
        if not 0 < error < math.inf:
            return cls(size - 2)
        return cls(min(max(math.floor(math.log10(2 * error)), size - 3), size - 1))

    def __call__(self, value: float) -> str:
        if math.isnan(value):
            return "unknown"
        if self.place > -2 and 0 < abs(value) < 10.0**self.place:  # it would read as 0
            return Digits(math.floor(math.log10(abs(value))) - 1)(value)
        rounded = round(value, -self.place)
        if not -7 < self.place < 9:
            return f"{rounded:z.6g}"
        return f"{rounded:z,.{max(-self.place, 0)}f}"

    def with_error(self, value: float, error: float) -> str:
        return self(value) if math.isnan(error) else f"{self(value)} ± {self(error)}"
