"""What the user has said about word pairs. Look-ups put it above the vectors."""

from dataclasses import dataclass, field
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import read_json, write_json
from mlm_clwe.run.layout import ANSWERS


@dataclass
class Answers:
    """Word pairs that are right or wrong. A pair is the same in both directions."""

    _right: dict[tuple[str, str, str, str], bool] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self._right)

    def add(self, source: str, word: str, target: str, translation: str, right: bool) -> None:
        """A later answer replaces an earlier one."""
        self._right.pop((target, translation, source, word), None)
        self._right[source, word, target, translation] = right

    def update(self, later: "Answers") -> None:
        for pair, right in later._right.items():
            self.add(*pair, right)

    def between(self, source: str, target: str) -> dict[str, dict[str, bool]]:
        """For each source word, whether each translation that has an answer is right."""
        found: dict[str, dict[str, bool]] = {}
        for (first, word, second, other), right in self._right.items():
            if (first, second) == (source, target):
                found.setdefault(word, {})[other] = right
            elif (second, first) == (source, target):
                found.setdefault(other, {})[word] = right
        return found

    def save(self, folder: Path) -> None:
        write_json(folder / ANSWERS, [[*pair, right] for pair, right in self._right.items()])

    @classmethod
    def load(cls, folder: Path) -> "Answers":
        answers, path = cls(), folder / ANSWERS
        try:
            for row in read_json(path) if path.exists() else ():
                answers.add(*row)
        except TypeError:
            raise ClweError(f"{path}: damaged; expected a list of answers") from None
        return answers
