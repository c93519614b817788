"""What a column's name, or the look of its cells, says of its role."""

import re
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from app.tables.names import name_in_words
from app.tables.parsing.raw import Cells, matches
from core.base import Floats, Mask

Role = Literal["person", "record", "group", "nominal", "personal", "remark", "date"]
"""`person`, `record` and `group` identify a person, anything else, and a site or the like.

The numbers or codes of a `nominal` column stand for groups that have no order.
"""

_PERSON = r"patient|subject|subj|usubj|participant|person|respondent|individual|proband"
_KEY = r"id|ids|identifier|key|no|nr|num|number|code"
_GROUP = (
    r"site|center|centre|hospital|clinic|ward|concept|type|group|arm|treatment|trt|visit|region"
    r"|country|gender|sex|race|ethnicity|status|category|batch|cohort|source|disposition"
)
_ROLES: dict[Role, str] = {
    "personal": (
        r"(.* )?((first|last|middle|given|family|maiden|sur|fore) ?name|e ?mail|address|street"
        r"|(tele)?phone|fax|zip( ?code)?|post(al)? ?code|dob|birth ?(date|day|datetime|dt)"
        r"|date of birth|brthdtc)( (no|number|\d))?"
        r"|(.* )?(doctor|physician|provider|clinician|nurse|mother|father|contact) name"
        r"|names?|initials|nom|prénom|nombre|(vor|nach)name"
    ),
    "person": (
        rf"(.* )?({_PERSON}|pat|pt|member) ?({_KEY}|name|nbr|source value)|id ({_PERSON})|{_PERSON}"
        r"|id|(p|e|s|r|u|pt)id|seqn|randid|pseudonym|full name"
        r"|(.* )?(mrn|ssn|empi|nhs( no| number)?|medical record( no| number)?)( \w+)?"
    ),
    "group": rf"(.* )?({_GROUP}) ?id",
    "nominal": (
        r"((study|trial|treatment) )?(site|center|centre|hospital|clinic|ward|region|country|arm"
        r"|inst|institution|surgeon|village"
        r"|treatment|trt|group|race|ethnicity|race ethnicity|marital status|diagnosis|icd ?(9|10)?)"
        r"( code)?|(site|center|centre) (no|number)"
    ),
    "record": (
        r"(.* )?(id|identifier|uuid|guid|npi)|(.* )?id \D.*|unnamed 0|row|rownames"
        r"|id(no|nr|num|code)|(hh|new|uniq|unique|uniquep|\w*stay)id"
        r"|(.* )?(record|case|study|sample|specimen|encounter|admission|account|accession|chart"
        r"|hospital|row|stay|household|family|child|user) ?(id|no|nr|number)"
    ),
    "remark": r"(.* )?(notes?|comments?|remarks?|free ?text|narrative)",
    "date": r"(.* )?(date|datetime|timestamp|dt)|date .*",
}
# A count such as "patient_num_visits" or "days_to_index_date" is a measurement.
_MEASURED = r"(.* )?(n|count|days|weeks|months|years|age|has|per|since)( .*)?"
_SORT_KEY = r"(.* )?(dose|time|hour|day|week|month|year|score)( .*)?"
_LIFELONG = r"sex|gender|(fe)?male|race|birth year|year of birth|yob"
# Each may as well head a count of admissions, visits or courses.
_COUNTABLE = r"site|center|centre|hospital|clinic|ward|treatment|trt|diagnosis"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*"
_DATE = (
    rf"(?:\d{{1,4}}[-/.] ?\d{{1,2}}[-/.] ?\d{{1,4}}|\d{{1,2}}[-/. ]*{_MONTH}[-/., ]*\d{{2,4}}"
    rf"|{_MONTH}\.? \d{{1,2}},? \d{{4}}|\d\d:[0-5]\d)(?:[t:,\s].*)?"
)
_CODE = r"[\w:-]*\d[\w:-]*"
_FEWEST_CODES = 20


def role_by_name(name: str) -> Role | None:
    """The role that a name such as "PatientID" or "zip_code" announces."""
    words = name_in_words(name)
    if re.fullmatch(_MEASURED, words):
        return None
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, words)), None)


def may_mark_people(name: str) -> bool:
    """False for a name that says what else the column holds, such as "Age" or "Site"."""
    return not role_by_name(name) and not re.fullmatch(
        f"{_MEASURED}|{_SORT_KEY}", name_in_words(name)
    )


def may_be_measured(name: str) -> bool:
    """Whether a `nominal` name may also head an amount, as an arm's girth or a treatment's dose."""
    return name_in_words(name) in ("arm", "treatment", "trt")


def names_a_lifelong_trait(name: str) -> bool:
    return re.fullmatch(_LIFELONG, name_in_words(name)) is not None


def holds_dates(cells: Cells, filled: Mask) -> bool:
    """Whether most cells are dates or times of day."""
    return 2 * cells.count(matches(cells.texts, _DATE)) > cells.count(filled)


def holds_months(cells: Cells, filled: Mask) -> bool:
    """Whether most cells are dates such as 2017-03. A few of those may be years, as 2009-10 is."""
    months = matches(cells.texts, r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])")
    return 2 * cells.count(months) > cells.count(filled)


def holds_codes(cells: Cells, filled: Mask) -> bool:
    """Whether the cells are many codes such as P0042, or UUIDs."""
    codes = matches(cells.texts, _CODE) & ~matches(cells.texts, r"\d{1,3}[-_]\d{1,3}")
    return codes.sum() > _FEWEST_CODES and cells.count(codes) >= 0.9 * cells.count(filled)


def holds_counts(name: str, cells: Cells, values: Floats) -> bool:
    """Whether whole numbers begin at 0 or 1 and thin out after one peak, as counts do."""
    known = ~np.isnan(values)
    if not re.fullmatch(_COUNTABLE, name_in_words(name)) or values[known].min() not in (0, 1):
        return False
    uses = np.bincount(np.unique(values[known], return_inverse=True)[1], cells.counts[known])
    tail = uses[uses.argmax() :]
    rises = np.diff(tail) > 3 * np.sqrt(tail[1:] + tail[:-1])
    return bool(
        not rises.any() and 4 * tail[-1] < tail[0] and values[known].max() <= 10 * len(uses)
    )


def holds_serial_numbers(cells: Cells, values: Floats) -> bool:
    """Whether whole numbers look issued rather than measured: padded with zeros, or long.

    Large measurements, such as cell counts, are rounded or vary in length.
    """
    known = values[~np.isnan(values)]
    if len(known) <= _FEWEST_CODES or known.min() < 0:
        return False
    lengths = pc.utf8_length(cells.texts.filter(~np.isnan(values))).to_numpy()
    if matches(cells.texts, r"0\d{3,}").any() and np.ptp(lengths) == 0:
        return True
    same_length = len(f"{known.min():.0f}") == len(f"{known.max():.0f}")
    return bool(same_length and known.min() >= 10**6 and np.mean(known % 10 != 0) > 0.5)
