"""How a metric's scores are shown. scikit-learn negates a loss; people read it as it is."""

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
