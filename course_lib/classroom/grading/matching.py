"""Find the student of the class list whom an account stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from course_lib.classroom.grading.accounts import Account

LABEL = re.compile(r"(.*?)(?: \(([^()]*)\))?", re.DOTALL)  # name (identifier)
SHORTEST_ID_IN_A_NAME = 4  # shorter numbers in a file's name are sheets and copies


class Matcher:
    def __init__(self, labels: Iterable[str]) -> None:
        self._words: dict[str, set[str]] = {}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self._by_initial: dict[str, set[str]] = defaultdict(set)
        self._by_id: dict[str, set[str]] = defaultdict(set)
        for label in labels:
            parts = LABEL.fullmatch(label)
            assert parts
            words, identifier = _words(parts[1]), (parts[2] or parts[1]).casefold()
            self._words[label] = set(words)
            for start, word in enumerate(words):  # the family name may come first or last
                self._by_name["".join(words[start:] + words[:start])].add(label)
                self._by_word[word].add(label)
            if words[1:]:  # as in the login aturing
                self._by_initial[words[0][0] + words[-1]].add(label)
                self._by_initial[words[-1][0] + words[0]].add(label)
            for form in (identifier, identifier.partition("@")[0]):
                self._by_id[form].add(label)

    def candidates(self, account: Account) -> set[str]:
        """Those who fit best: by whole name, then by identifier, then by part of the name."""
        if account.platform == "anonymous":
            return set()
        if account.folder and (found := self.candidates(Account("", account.folder))):
            return found
        words = _words(account.name)
        # Moodle's number is no user's, and only its grading worksheet shows it.
        forms = [account.name, "participant " * (account.platform == "moodle") + account.number]
        forms += [w for w in words if len(w) >= SHORTEST_ID_IN_A_NAME and not w.isalpha()]
        by_id = {label for form in forms for label in self._by_id.get(form.casefold(), ())}
        by_name = self._by_name.get("".join(words), set())
        by_initial = self._by_initial.get("".join(words), set())
        near = self.mentioned_by(account)
        own = {word for word in words if not word.isdigit()}
        whole = {label for label in near if self._words[label] <= {*words}}
        most = max((len(self._words[label]) for label in whole), default=0)
        fullest = {label for label in whole if len(self._words[label]) == most}
        partly = {label for label in near if own and own <= self._words[label]}
        return by_name & by_id or by_name or by_id or fullest or partly or by_initial

    def mentioned_by(self, account: Account) -> set[str]:
        """Those who share any word with its name."""
        return {label for word in _words(account.name) for label in self._by_word.get(word, ())}


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold().replace("'", "").replace("’", ""))
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
