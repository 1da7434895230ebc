"""Word sense induction: clustering a word's occurrences by their contexts."""

from siyaq.senses.induction import induce_senses
from siyaq.senses.profiles import Senses

__all__ = ["Senses", "induce_senses"]
