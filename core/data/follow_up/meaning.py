"""Whether a column's name says what it holds, so that it is unlikely to be a follow-up time.

No list could hold every code, abbreviation and language in which such a time is named. So a name
must show that it is something else.
"""

import re
from bisect import bisect_left
from functools import cache

from spellchecker import SpellChecker

from core.data.follow_up.languages import in_english
from core.data.follow_up.names import is_of_a_stay

_FEWEST_LETTERS = 4  # Almost any three start some word.
_LONGEST_SUFFIX = 3
_RAREST = 50  # The count that the dictionary gives to words that it hardly met.
_OCCASION = re.compile(r" (at )?(follow ?up|fu)$")
_IN_UNITS = re.compile(r"time|days|weeks|months|years|at risk|\b(yrs|mos|mths|wks|f ?u|event)\b")
_OF_A_LENGTH = re.compile(
    r"foll|surv|obs[^t]|monit|track|watch|seen|contact|enrol|regist|member|elig|cover|expo|stud"
    r"|trial|cohort|person|period|dura|span|interval|window|leng|elaps|tenure|reten|retain|since"
    r"|until|life|live[^r]|alive|start|stop|exit|last|final|offset|clock|wait|delay|laten|temp[os]"
    r"|hour|week|month|year|quarter|cycle|wave|round|death|cens|(day|end|gap|lag|len)$"
)
_SAYS_NOTHING = re.compile(
    r"var(iable)?|col(umn)?|field|item|feature|attr(ibute)?|question|unnamed|val(ue)?|num(ber|eric)?"
    r"|data|measure(ment)?|result|outcome|response|target|total|overall|patient|subject|derived"
    r"|flag|indicator|status"
)
_ABBREVIATION = re.compile(r"(?![td]|fu|py|ob|os)[a-z]{2,5}(?<![tdmy])(?<!yr|mo|wk|fs|fu)")
"""One that neither starts nor ends as those of time, days, months, years or follow-up do."""
_OF_A_MEASUREMENT = re.compile(r"[wh]t|hct|tsh|dbp|hamd|gad|pre\w+")


def says_what_it_is(name: str) -> bool:
    """True of `horsepower`, `educ` and `fev1`. False of `V4`, `seuranta`, `ptd` and `days_seen`."""
    phrase = _OCCASION.sub("", in_english(name))
    words = (word for word in re.findall(r"[^\W\d]+", phrase) if not _SAYS_NOTHING.fullmatch(word))
    word = max(words, key=len, default="")
    if _IN_UNITS.search(phrase) or _OF_A_LENGTH.match(word):
        return is_of_a_stay(phrase)
    return bool(_ABBREVIATION.fullmatch(word) or _OF_A_MEASUREMENT.fullmatch(word) or _reads(word))


def _reads(letters: str) -> bool:
    """Whether it is an English word, is cut short from one, or has a tag as `meanbp` does."""
    if len(letters) >= _FEWEST_LETTERS and _next_word(letters).startswith(letters):
        return True
    ends = range(max(_FEWEST_LETTERS, len(letters) - _LONGEST_SUFFIX), len(letters))
    starts = (letters[:end] for end in ends)
    return len(letters) > 2 and any(_next_word(start) == start for start in (letters, *starts))


def _next_word(letters: str) -> str:
    place = bisect_left(words := _english(), letters)
    return words[place] if place < len(words) else ""


@cache
def _english() -> list[str]:
    return sorted(word for word, count in SpellChecker().word_frequency.items() if count > _RAREST)
