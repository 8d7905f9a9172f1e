"""A translation's folded words, while the writer may still add or remove one."""

from dataclasses import dataclass, field, replace

from topicbtg.translation.trace import Leaf


@dataclass
class Draft:
    words: list[str] = field(default_factory=list)
    links: list[list[int]] = field(default_factory=list)
    """For each word, the positions of its source words, if they have been looked for."""
    imposed: dict[int, str] = field(default_factory=dict)
    """By position, the texts that must be written as they are: terms, keywords, amounts and protected spans."""
    leaves: list[Leaf] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    """The positions of the source words that the model could not translate, if details are wanted."""

    def append(self, word: str, origin: int) -> None:
        """Adds a word to the last phrase, linked to the source word at `origin`."""
        self.words.append(word)
        self.links.append([origin])
        if self.leaves:
            last = self.leaves[-1]
            self.leaves[-1] = replace(last, target=range(last.target.start, len(self.words)))

    def remove(self, position: int) -> None:
        def moved(at: int) -> int:
            return at - (at > position)

        del self.words[position], self.links[position]
        self.imposed = {moved(at): text for at, text in self.imposed.items()}
        self.leaves = [
            replace(leaf, target=range(moved(leaf.target.start), moved(leaf.target.stop)))
            for leaf in self.leaves
        ]
