"""Whether a column's name says what it holds, so that it is unlikely to be a follow-up time.

No list could hold every code, abbreviation and language in which such a time is named. So a name
must show that it is something else.
"""

import re
from bisect import bisect_left
from functools import cache

from spellchecker import SpellChecker

from core.data.follow_up.languages import in_english
from core.data.follow_up.names import is_event_or_total, is_of_a_stay, is_status, without_period

_FEWEST_LETTERS = 4  # Almost any three are a word or start one, as `tar` and `rel` do.
_LONGEST_SUFFIX = 3
_SUFFIX = re.compile(r"(?<=\w{3})(e?d|ing|e|y|al|[ae]n(ce|t)|a?(t?ion|ted?)|ment)$")
_OCCASION = re.compile(r" (at )?(follow ?up|fu)$")
_OF_TIME = re.compile(
    r"time|days|weeks|months|years|at risk|foll|surviv|obser|durat|enrol|contact|since|until|elaps"
    r"|censor|\b(yrs|mos|mths|wks|f ?u|event)\b"
)
_MAY_BE_OF_TIME = re.compile(
    r"surv|obs[^t]|monit|track|watch|seen|regist|member|elig|cover|expo|stud|trial|cohort|person"
    r"|period|dur|span|interval|window|leng|tenure|reten|retain|life|live[^r]|alive|start|stop|exit"
    r"|last|final|offset|clock|wait|delay|laten|temp[os]|hour|week|month|year|quarter|cycle|wave"
    r"|round|spell|remis|incub|death|cens|(day|end|gap|lag|len)$"
)
"""These count only as a name's main word."""
_FROM_THEN_ON = re.compile(r"\b(since|after|post|from|to)\b")
_SAYS_NOTHING = re.compile(
    r"var(iable)?|col(umn)?|field|item|feature|attr(ibute)?|question|unnamed|val(ue)?|num(ber|eric)?"
    r"|data|measure(ment)?|result|outcome|response|target|total|overall|patient|subject|derived"
    r"|flag|indicator|status"
)
_CLINICAL = re.compile(
    r"\b(sex|edu|ses|imd|[wh]t|bmi|bsa|[sd]?bp|map|hr|rr|(s[ap]|p[av]|fi)c?o|pafi|lvef|ef|fev|fvc"
    r"|dlco|bmd|hr?c?t|hg?b|hba|[rw]bl?c|plt|[hl]dl|chol|tg|alb|alp|bun|inr|ap?tt|tsh|ig[aegm]|cea"
    r"|afp|apache|[sa]+ps|sofa|gcs|nihss|mmse|moca|adl|das|haq|vas|dlqi|hamd|cesd|bdi|phq|gad|mwd"
    r"|htn|dm|chf|copd|ckd|charlson|elixhauser|gleason|karno[a-z]*|pack years|quality of life"
    r"|(pro|prothrombin |operati[a-z]+ |sleep )time|comorbid[a-z]+|gender|(fe)?male|race|smoker)\b"
)
"""Common measurements and traits. Most are in no dictionary, or sound like a time."""
_OF_BASELINE = re.compile(r"\bpre[a-z]+")


def says_what_it_is(name: str) -> bool:
    """True of `horsepower`, `educ` and `fev1`. False of `V4`, `seuranta`, `TAR` and `days_seen`."""
    words = _words(name)
    main = max((word for word in words if not _SAYS_NOTHING.fullmatch(word)), key=len, default="")
    rest = _OF_BASELINE.sub("", _CLINICAL.sub("", phrase := " ".join(words)))
    if _OF_TIME.search(rest) or (main in rest and _MAY_BE_OF_TIME.match(main)):
        return is_of_a_stay(phrase) and not _FROM_THEN_ON.search(phrase)
    return rest != phrase or _reads(main)


def is_explained_beside(name: str, outcome: str) -> bool:
    """An event or a total has a time as a rule, so beside one a mere word is not believed."""
    if is_named_for(name, outcome):
        return False
    if not is_event_or_total(outcome):
        return says_what_it_is(name)
    # Its stay is the whole period of a death in hospital, and no part of one.
    is_its_stay = is_status(outcome) and all(is_of_a_stay(in_english(n)) for n in (name, outcome))
    return says_what_it_is(name) and (is_its_stay or is_clinical(name))


def is_named_for(number: str, flag: str) -> bool:
    """A time may have only its event's name, as `healing` has beside `healed`."""
    stems = [{_SUFFIX.sub("", word) for word in _words(name)} for name in (number, flag)]
    return bool(stems[0]) and stems[0] <= stems[1] and not is_clinical(number)


def is_clinical(name: str) -> bool:
    return bool(_CLINICAL.search(" ".join(_words(name))))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d]+", _OCCASION.sub("", without_period(name)))


def _reads(letters: str) -> bool:
    """Whether it is an English word, is cut short from one, or has a tag as `meanbp` does."""
    if len(letters) >= _FEWEST_LETTERS and _next_word(letters).startswith(letters):
        return True
    ends = range(max(_FEWEST_LETTERS, len(letters) - _LONGEST_SUFFIX), len(letters))
    return any(_next_word(letters[:end]) == letters[:end] for end in ends)


def _next_word(letters: str) -> str:
    place = bisect_left(words := _english(), letters)
    return words[place] if place < len(words) else ""


@cache
def _english() -> list[str]:
    return sorted(SpellChecker())
