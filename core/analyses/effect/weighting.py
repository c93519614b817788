"""Propensities, the weights that they give for each estimand, and whether the arms overlap."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from core.analyses.effect.figures import Estimand
from core.analyses.effect.nuisance import cross_fit
from core.analyses.effect.sample import Sample
from core.analyses.effect.terms import Term
from core.base import Floats, Refusal

POPULATIONS: dict[Estimand, str] = {
    "ate": "everyone",
    "att": "the treated",
    "ato": "those who might have had either treatment",
}

_RARE = 0.05
"""A row lacks overlap if an arm is this much rarer among rows like it than in the table."""
_MAX_SHARE_WITHOUT_OVERLAP = 0.1
_MIN_OVERLAP_POPULATION = 0.12
_LEAST_RESPONSE = 0.05


@dataclass(frozen=True)
class Weighting:
    propensities: Floats
    """A row for each arm."""
    weights: Floats
    """What makes each row's own arm resemble the population."""
    population: Floats
    """Each row's part in the population, corrected to first order for errors in the propensity."""
    share_without_overlap: float = 0.0


def weigh(sample: Sample, estimand: Estimand) -> tuple[Weighting, list[Term]]:
    """Also gives the terms that predict the arm. Raises a `Refusal` if the arms do not overlap."""
    shares = np.array([sample.average(arm) for arm in sample.arms])[:, None]
    terms: list[Term] = []
    # In a trial of sites, a model would learn which few sites chance gave to each arm.
    if not sample.is_adjusted or (sample.randomised and sample.is_clustered):
        propensities = np.broadcast_to(shares, sample.arms.shape)
    else:
        modelled = sample.arms[1:] if len(shares) == 2 else sample.arms
        chances = np.empty(modelled.shape)
        for place, arm in enumerate(modelled):
            model = cross_fit(sample, arm.astype(float), family="binomial")
            chances[place], terms = model(), terms + model.learner.terms_
        chances = np.vstack([1 - chances, chances]) if len(chances) == 1 else chances
        propensities = chances / chances.sum(axis=0)

    relative = np.maximum(propensities / shares, 1e-12)
    lacking = _check_overlap(sample, estimand, relative)
    own = (propensities * sample.arms).sum(axis=0)
    # No row outweighs the average of its arm by more than the root of their number (Ionides 2008).
    heaviest = np.minimum(np.sqrt(sample.arms.sum(axis=1, keepdims=True)), 2 / _RARE)
    bounded = (np.maximum(propensities, shares / heaviest) * sample.arms).sum(axis=0)
    if estimand == "ate":
        weights, population = 1 / bounded, np.ones(len(own))
    elif estimand == "att":
        weights = np.where(sample.arms[1], 1, propensities[1] / bounded)
        population = sample.arms[1].astype(float)
    else:
        # Li and Li's generalised overlap weights.
        weights = 1 / (own / (relative * shares)).sum(axis=0)
        population = weights**2
    return Weighting(propensities, weights, population, lacking), terms


def response_weights(sample: Sample) -> Floats:
    """Those with an outcome also stand for the like people without one."""
    observed = sample.observed
    if observed.all() or not sample.is_adjusted:
        return observed.astype(float)
    return np.asarray(observed / chance_of_an_outcome(sample, sample.exposures))


def chance_of_an_outcome(sample: Sample, given: Floats) -> Floats:
    """Raises a `Refusal` if many rows are of a kind in which the outcome is never measured."""
    chance = cross_fit(sample, sample.observed.astype(float), family="binomial", given=given)()
    least = _LEAST_RESPONSE * sample.average(sample.observed)
    unseen = sample.average(chance < least)
    if unseen > _MAX_SHARE_WITHOUT_OVERLAP and not sample.is_redrawn:
        raise Refusal(
            "no_overlap",
            f"For {unseen:.0%} of the rows, hardly anyone with the same treatment and like "
            f"covariates has a value of {sample.outcome.name!r}, so no one can stand in for them. "
            "Use `where` to keep the kind of people in whom it was measured.",
            column=sample.outcome.name,
            estimands=[],
        )
    return np.maximum(chance, least)


def _check_overlap(sample: Sample, estimand: Estimand, relative: Floats) -> float:
    """The share of the population that has few comparable people in another arm."""
    treated = sample.arms[1]
    lacking = {
        "ate": sample.average(relative.min(axis=0) < _RARE),
        "att": sample.average(treated & (relative[0] < _RARE)) / sample.average(treated),
        "ato": 0.0,
    }
    # This is 1 where the covariates say nothing of the arm, and 0 where they decide it.
    shares = np.array([sample.average(arm) for arm in sample.arms])[:, None]
    common = sample.average((1 / shares).sum() / (1 / (relative * shares)).sum(axis=0))
    possible = [
        each
        for each in get_args(Estimand)
        if lacking[each] <= _MAX_SHARE_WITHOUT_OVERLAP
        and common >= _MIN_OVERLAP_POPULATION
        and (each != "att" or len(relative) == 2)
    ]
    # In a small trial, chance alone can make some rows look as if they had no match.
    if estimand in possible or (sample.randomised and possible) or sample.is_redrawn:
        return lacking[estimand]
    if possible:
        who = "rows" if estimand == "ate" else "treated"
        message = (
            f"The groups do not overlap: for {lacking[estimand]:.0%} of the {who}, another group "
            f"has hardly anyone comparable, so the effect in {POPULATIONS[estimand]} cannot be "
            "estimated. Set `estimand` to "
            + ", or to ".join(f"{each}, for {POPULATIONS[each]}" for each in possible)
            + "."
        )
    else:
        message = (
            "The groups do not overlap: the covariates all but decide the treatment, so no "
            "`estimand` would help. Leave out any covariate that restates the treatment."
        )
    raise Refusal("no_overlap", message, column=sample.treatment.name, estimands=possible)
