"""Whether a column's name says what it holds, so that it is unlikely to be a follow-up time.

No list could hold every code, abbreviation and language in which such a time is named. So a name
must show that it is something else.
"""

import re
from bisect import bisect_left
from functools import cache

from spellchecker import SpellChecker

from core.data.follow_up.names import is_of_a_stay, without_period

_FEWEST_LETTERS = 4  # Almost any three start some word.
_LONGEST_SUFFIX = 3
_OCCASION = re.compile(r" (at )?(follow ?up|fu)$")
_OF_TIME = re.compile(
    r"time|days|weeks|months|years|at risk|foll|surviv|obser|durat|enrol|contact|since|until|elaps"
    r"|censor|\b(yrs|mos|mths|wks|f ?u|event)\b"
)
_MAY_BE_OF_TIME = re.compile(
    r"surv|obs[^t]|monit|track|watch|seen|regist|member|elig|cover|expo|stud|trial|cohort|person"
    r"|period|dur|span|interval|window|leng|tenure|reten|retain|life|live[^r]|alive|start|stop|exit"
    r"|last|final|offset|clock|wait|delay|laten|temp[os]|hour|week|month|year|quarter|cycle|wave"
    r"|round|death|cens|(day|end|gap|lag|len)$"
)
"""These count only as a name's main word."""
_FROM_THEN_ON = re.compile(r"\b(since|after|post|from|to)\b")
_SAYS_NOTHING = re.compile(
    r"var(iable)?|col(umn)?|field|item|feature|attr(ibute)?|question|unnamed|val(ue)?|num(ber|eric)?"
    r"|data|measure(ment)?|result|outcome|response|target|total|overall|patient|subject|derived"
    r"|flag|indicator|status"
)
_ABBREVIATION = re.compile(r"(?![td]|.*fu|py|ob|os)[a-z]{2,5}(?<![tdmy])(?<!yr|mo|wk|fs)")
"""One that neither starts nor ends as those of time, days, months, years or follow-up do."""
_CLINICAL = re.compile(
    r"\b([wh]t|hr?c?t|plt|tg|tsh|dbp|ap?tt|dlco|bmd|imd|das|dlqi|hamd|cesd|gad|mwd|pre[a-z]+"
    r"|charlson|elixhauser|gleason|pack years|(pro|prothrombin |operati[a-z]+ |sleep )time"
    r"|quality of life|comorbid[a-z]+)\b"
)
"""Common measurements that no dictionary has, or that sound like a time."""


def says_what_it_is(name: str) -> bool:
    """True of `horsepower`, `educ` and `fev1`. False of `V4`, `seuranta`, `ptd` and `days_seen`."""
    words = re.findall(r"[^\W\d]+", _OCCASION.sub("", without_period(name)))
    main = max((word for word in words if not _SAYS_NOTHING.fullmatch(word)), key=len, default="")
    rest = _CLINICAL.sub("", phrase := " ".join(words))
    if _OF_TIME.search(rest) or (main in rest and _MAY_BE_OF_TIME.match(main)):
        return is_of_a_stay(phrase) and not _FROM_THEN_ON.search(phrase)
    return rest != phrase or bool(_ABBREVIATION.fullmatch(main)) or _reads(main)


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
    return sorted(SpellChecker())
