"""Telling a status and its follow-up time by their names."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import product

from core.data.account import names_a_measurement
from core.data.follow_up.languages import in_english
from core.data.table import ColumnType

MOST_STATES = 5

_UNITS = r"(time|hours|days?|weeks?|months?|years?|yrs?|mos?)"
_EVENTS = (
    r"(status|stat|events?|death|deaths|died|dead|deceased|alive|survived|mortality|vital|relapsed?"
    r"|recur\w*|progress\w*|failure|failed|censor\w*|cens|cnsr|delta|os|pfs|dfs|rfs|efs)"
)
_STATUS = re.compile(rf"(.* )?({_EVENTS}|(fu|f|d|mort)stat(us)?)( .*)?")
_TRAIT = re.compile(
    r"(.* )?((marital|smok|employ|insur|perform|socio|menopaus|vaccin|receptor|mutation)\w*"
    r"|er|pr|pgr|her ?2|nodal|ecog|baseline( .*)?) status"
)
_OF_FOLLOW_UP = re.compile(rf"{_EVENTS}|surv\w*|fu|follow|up|last|final|patient|outcome|\w")
_OF_AN_EVENT = re.compile(rf"(.* )?({_EVENTS}|surv(ival)?|[dr](?=time)) ?{_UNITS}?( .*)?")
_FIXED_PERIOD = re.compile(
    r"((?<!vitamin )(?<!vit )\b[dmy] ?\d+|(?<!\bt)\d+ ?([dmy]|day|week|month|year|yr)s?)\b"
)
_IN_UNITS = rf"( (in )?{_UNITS})?"
_OWN = rf"((last|total|overall|actual|max|patient|n|number of|surv\w*|{_EVENTS}) )?"
"""What may stand before a name of follow-up. In `sick_days_follow_up`, it is only the occasion."""
_TIME_FOLLOWED = (
    rf"(follow ?up|fu|surv(ival)?|os|pfs|dfs|rfs|efs) ?{_UNITS}|permth \w+|lenfol"
    rf"|{_UNITS} at risk( .*)?|(follow ?up|fu) (duration|length|in {_UNITS})"
)
_TIME_OBSERVED = (
    rf"{_UNITS} ((of |d[eio] )?(fu|follow ?up)|(of |under )?observ\w+|followed|enrolled)"
    rf"|{_UNITS} [io]n study|(person|member) {_UNITS}|patient years"
    r"|(length|duration|period) of follow ?up|(obs|observ\w+) ?(days|weeks|months|years|yrs|period)"
)
_CENSORED = re.compile(rf"((.* )?({_TIME_FOLLOWED})|{_OWN}({_TIME_OBSERVED})){_IN_UNITS}")
_FOLLOW_UP = re.compile(
    rf"{_CENSORED.pattern}|{_OWN}follow ?up"
    rf"|(.* )?(tte|{_UNITS} (to|until)( .*)?|{_EVENTS} ?{_UNITS}|{_UNITS} {_EVENTS}){_IN_UNITS}"
)
_PLAIN_TIME = re.compile(rf"[a-z]?time\w?{_IN_UNITS}|t?stop|survival|aval|os|pfs|dfs|rfs")
_ANY_TIME = re.compile(
    rf"{_UNITS}|t|duration|(?!.*\b(sleep|screen|prothrombin|reaction|travel)\b).+ time"
)
_SPEAKS_OF_TIME = re.compile(
    rf"\b({_UNITS}|{_EVENTS}|\w*time|surv\w*|fu|follow\w*|dur\w*|to|until)\b"
)
_MEASURED = re.compile(
    r"\b([kmnpu]g|[dm]l|[mu]mol|[cm]m|mmhg|iu|pct|percent(age|ile)?|ratio|level|conc\w*|titre|titer"
    r"|blood|serum|plasma|urine|volume|size|crp|troponin|(nt ?pro ?)?bnp|dimer|ferritin|lactate|psa"
    r"|bili\w*|triglycerides?|platelets?|wbc|alt|ast|ggt|ldh|esr|e?gfr|cd ?4|viral load)\b"
)
_AFFIX = re.compile(rf"{_UNITS}( (to|until))?|t|tt")
_MAY_HAVE_AFFIX = re.compile(rf"({_AFFIX.pattern}).*|.*({_AFFIX.pattern})")
_IN_VIEW = r"(exposure|enrol\w*|cover(ed|age)|eligib\w*|observ\w*|duration)"
_SPAN = re.compile(
    r"days|weeks|months|years|yrs|p ?(yrs|years|time)"
    rf"|{_IN_VIEW} {_UNITS}|{_UNITS} (of )?{_IN_VIEW}"
)
_TOTAL = re.compile(
    r"(?!.*\b(per|rate|annual\w*|mean|average|daily|monthly|yearly|baseline|prior|previous)\b).*"
    r"\b(cumulative|costs?|(re)?admissions|hospitali[sz]ations|visits|episodes|events|claims|falls"
    r"|exacerbations|relapses|infections)\b.*"
)
_LAST_CONTACT = re.compile(
    r"censor|last ?(contact|seen|known|alive|news|visit|follow|fu\b)|lstalv"
    r"|(follow ?up|fu) end|end of (follow|fu\b)"
)
_AN_END = re.compile(rf"{_LAST_CONTACT.pattern}|follow ?up|\bdth|\b(fu|end|exit|event|death|dod)\b")
_OF_A_STAY = re.compile(r"\b(admi[st]|discharge|(in)?hospital\b|in ?patient|icu\b|stay\b)")
_OF_BIRTH = re.compile(r"birth|born|\bdob\b")
_AT_THE_START = r"entry|enter|start|begin|base\w*|enrol\w*|random\w*|admi\w*|index|recruit\w*|first"
_AT_THE_END = r"exit|end|stop|last|final"
_AGE = re.compile(
    rf"(({_AT_THE_START}|{_AT_THE_END}|attained|current|onset|diagnosis|dx|event|death|patient"
    r"|subject) )?age(?!n)"
)
_OF_A_MOMENT = re.compile(rf"\b({_UNITS}|date|visit|contact|fu|follow ?up|study|of|at)\b")
_A_START = re.compile(rf"t? ?({_AT_THE_START}|in|from|dx|diagnosis)|t ?0")
_A_STOP = re.compile(rf"t? ?({_AT_THE_END}|out|to)|t ?1")
_CLOSES = re.compile(rf"{_LAST_CONTACT.pattern}|follow ?up|\b(fu|end|exit)\b")
ENDING = re.compile(
    r"dead|death|died|deceased|expired|discharg|recover|transplant|relaps|recurr|progress"
)
NO_EVENT = re.compile(
    rf"(?!.*({ENDING.pattern}))"
    r"(0|no|n|none|false|no event|event[ -]free|alive.*|living|survived|censor.*|lost.*|ltfu"
    r"|withdr.*|drop(ped)?[ -]?out)"
)
"""A status's level that means no event yet."""
MAY_MARK_NO_EVENT = re.compile(r"cnsr|censor|\bcens\b|alive|living|surviv|\bfree\b")
"""In the name of a flag whose 1 may mean no event."""


def is_status(name: str) -> bool:
    return bool(_STATUS.fullmatch(words := in_english(name)) or words == "d")


def is_status_of(name: str, time: str) -> bool:
    """Whether it is a status, and no trait: `diabetes_status` is not what ends `os_months`."""
    if not is_status(name) or _TRAIT.fullmatch(in_english(name)):
        return False
    own = set(in_english(name).split()) - {"status", "stat"}
    if not own or any(map(_OF_FOLLOW_UP.fullmatch, own)) or own & set(in_english(time).split()):
        return True
    return "status" not in in_english(name).split() or not _OF_AN_EVENT.fullmatch(in_english(time))


def is_a_bare_status(name: str) -> bool:
    """True of `status` and `censored`, which say nothing but how a time ended."""
    return bool(re.fullmatch(r"status|event|cens\w*|cnsr|delta", in_english(name)))


def is_time(name: str) -> bool:
    return is_plainly_follow_up(name) or bool(_ANY_TIME.fullmatch(in_english(name)))


def is_plainly_follow_up(name: str) -> bool:
    """True of `futime`, and not of `days` or `year`, which may be any time."""
    return bool(_FOLLOW_UP.fullmatch(words := in_english(name)) or _PLAIN_TIME.fullmatch(words))


def is_censored_time(name: str) -> bool:
    """True of `futime` and `os_months`, and not of `days_to_discharge`, which may be complete."""
    return bool(_CENSORED.fullmatch(words := in_english(name))) or words == "time"


def is_no_time(name: str, unit: str | None = None) -> bool:
    """Whether it plainly says that it is something else, as an age, `cost` and `crp_mg_l` do."""
    if re.fullmatch(rf"age{_IN_UNITS}", words := in_english(name)):
        return True
    words = f"{words} {in_english(unit or '')}"
    # `days_on_dose` is a time all the same.
    if is_time(name) or _SPEAKS_OF_TIME.search(words):
        return False
    return names_a_measurement(words) or bool(_MEASURED.search(words))


def is_of_a_stay(words: str) -> bool:
    return bool(_OF_A_STAY.search(words))


def has_fixed_period(status: str) -> bool:
    """A name such as `death_30d` says that everyone had the same period. `y1` does not."""
    return bool(_FIXED_PERIOD.search(in_english(status)) and without_period(status))


def without_period(name: str) -> str:
    return " ".join(_FIXED_PERIOD.sub("", in_english(name)).split())


def is_named_after(time: str, status: str) -> bool:
    """As `stroke_days` is after `stroke`."""
    words, own = in_english(time), in_english(status)
    rests = {words.removeprefix(own), words.removesuffix(own)} - {words}
    return any(_AFFIX.fullmatch(rest.strip()) for rest in rests)


def times_beside(status: str, numbers: Iterable[str]) -> list[str]:
    """The columns that may say how long people were followed for this one, likeliest first."""
    if has_fixed_period(status):
        return []
    own = in_english(status)

    def may_be_its_time(name: str) -> bool:
        if _STATUS.fullmatch(own):
            return is_time(name)
        words = in_english(name)
        return bool(is_named_after(name, status) or words == "time" or _FOLLOW_UP.fullmatch(words))

    return closest_first(status, (n for n in numbers if n != status and may_be_its_time(n)))


def is_plainly_time_of(time: str, status: str) -> bool:
    """False of a name that may be a baseline's, as `year` and `days_to_surgery` may."""
    if (words := in_english(time)) in ("days", "months"):
        return is_status(status)
    until = re.search(r"\b(?:to|until) (.*)", words)
    is_a_wait = until and not (is_status(until[1]) or _AN_END.search(until[1]))
    return is_named_after(time, status) or (is_plainly_follow_up(time) and not is_a_wait)


def may_be_period_of(time: str, outcome: str) -> bool:
    """Its plain time, or a span such as `years` or `days_covered`, which may be another one."""
    return is_plainly_time_of(time, outcome) or bool(_SPAN.fullmatch(in_english(time)))


def is_total(name: str) -> bool:
    """Whether it is a count or a sum over no fixed period, as `admissions` and `cost` are."""
    return bool(_TOTAL.fullmatch(in_english(name))) and not has_fixed_period(name)


def is_an_ending(name: str) -> bool:
    return bool(ENDING.search(in_english(name)))


def is_event_or_total(name: str) -> bool:
    """Whether it is named as one, and so needs a period. `smoking_status` is a trait."""
    return is_total(name) or (is_status(name) and not _TRAIT.fullmatch(in_english(name)))


def is_last_contact(date: str) -> bool:
    return bool(_LAST_CONTACT.search(in_english(date)))


def is_an_age(name: str) -> bool:
    """A person's own, which `gestational_age` and `donor_age` are not."""
    return bool(_AGE.match(in_english(name)))


def may_be_last_age(name: str) -> bool:
    """True of `age` and `age_dx`, and not of `age_at_entry`."""
    return is_an_age(name) and not re.search(_AT_THE_START, in_english(name))


def bounds_among(numbers: Collection[str]) -> list[tuple[str, str]]:
    """Possible starts and ends of follow-up, such as `entry` and `exit`, or two ages."""
    moments = {name: _OF_A_MOMENT.sub("", in_english(name)).strip() for name in numbers}
    starts, ends = ([n for n in numbers if p.fullmatch(moments[n])] for p in (_A_START, _A_STOP))
    ages = product(filter(is_an_age, numbers), filter(may_be_last_age, numbers))
    return [(start, end) for start, end in (*product(starts, ends), *ages) if start != end]


def dates_an_end(name: str) -> bool:
    """Whether it says when follow-up ended, as `year_of_death` and `age_at_exit` do.

    `age_at_event` and `age_at_death` do not: they are covariates in studies of cases.
    """
    words = in_english(name)
    if may_be_last_age(name):
        return bool(_CLOSES.search(words.removeprefix("age")))
    return bool(re.search(r"\b(year|yr)\b", words) and _AN_END.search(words))


def dates_beside(status: str, dates: Iterable[str]) -> list[str]:
    """The dates that may start or end follow-up for this column, likeliest first."""
    own = in_english(status)
    if has_fixed_period(status) or _TRAIT.fullmatch(own):
        return []
    is_in_a_stay = is_of_a_stay(own) and is_status(status)
    is_event = is_status_of(status, "survival") and not is_in_a_stay

    def may_bound_it(date: str) -> bool:
        words = in_english(date)
        if _stems(own) & _stems(words) or _AN_END.search(words):
            return not is_in_a_stay
        # With a common end, a date of entry alone sets how long each was followed.
        return is_event and not (is_of_a_stay(words) or _OF_BIRTH.search(words))

    return closest_first(status, filter(may_bound_it, dates))


def _stems(words: str) -> set[str]:
    """Enough of each word to match `readmitted` with `readmission`."""
    return {word[:6] for word in words.split() if len(word) > 1} - {"of", "at", "to", "in"}


def closest_first(name: str, others: Iterable[str]) -> list[str]:
    """`dtime` goes with `death`, and `os_months` with `os_status`."""
    words = in_english(name)

    def likeness(other: str) -> tuple[int, bool, bool]:
        said = in_english(other)
        shared = len(set(said.split()) & set(words.split()))
        return shared, is_plainly_follow_up(other), said[:1] == words[:1]

    return sorted(sorted(others), key=likeness, reverse=True)


def follow_ups_of(asked: Collection[str], types: Mapping[str, ColumnType]) -> dict[str, list[str]]:
    """Possible statuses with their possible times, where one of them is asked about."""
    numbers = [
        name
        for name, kind in types.items()
        if kind == "number" and (is_time(name) or _MAY_HAVE_AFFIX.fullmatch(in_english(name)))
    ]
    usable = [name for name, kind in types.items() if kind != "identifier"] if numbers else []
    found = {
        name: times
        for name in filter(is_status, usable)
        if (times := [time for time in times_beside(name, numbers) if is_status_of(name, time)])
    }
    # Beside `death` and `futime`, `sex` is no status.
    taken = {time for status, times in found.items() if not is_time(status) for time in times}
    asked_times = [name for name in numbers if name in asked]
    for name in (name for name in usable if name not in found):
        if name in asked or any(is_named_after(time, name) for time in asked_times):
            times = times_beside(name, numbers)
            found[name] = [t for t in times if t not in taken or is_named_after(t, name)]
    involved = {t for name, times in found.items() for t in times if name in asked or t in asked}
    return {name: times for name, times in found.items() if involved.intersection(times)}
