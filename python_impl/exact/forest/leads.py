"""The cuts of a scan that match or beat all before them. R draws once for each.

A scan only lists them, which takes no branch, and the draws are made afterwards.
"""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel
from python_impl.exact.stream import contest, skip

NO_WINNER = -1


class Leads(NamedTuple):
    scores: Floats
    cuts: Integers


class Lead(NamedTuple):
    """How a scan stands."""

    score: float
    listed: int


def make_leads(cuts: int) -> Leads:
    return Leads(np.zeros(cuts + 1), np.zeros(cuts + 1, np.int64))


@kernel
def offer(leads: Leads, lead: Lead, score: float, cut: int, slack: float) -> Lead:
    """List the cut if it comes within `slack` of the lead. A score of NaN never does."""
    leads.scores[np.uint32(lead.listed)], leads.cuts[np.uint32(lead.listed)] = score, cut
    listed = lead.listed + (score >= lead.score - slack)
    return Lead(score if score > lead.score else lead.score, listed)


@kernel
def has_near_tie(leads: Leads, lead: Lead, first_to_beat: float, slack: float) -> bool:
    """If not, scores that are right to within the slack give the draws that exact ones would."""
    is_near = False
    for i in range(lead.listed):
        is_near |= leads.scores[i] <= first_to_beat + slack
        first_to_beat = leads.scores[i]
    return is_near


@kernel
def settle(stream: Array, leads: Leads, lead: Lead, first_to_beat: float, is_single: bool) -> int:
    """Make the draws, and return the cut that wins. Only those at the top score need reading."""
    first = lead.listed - 1
    if first < 0:
        return NO_WINNER
    while first and leads.scores[first - 1] == lead.score:
        first -= 1
    skip(stream, first)
    winner, ties = NO_WINNER, 1
    for i in range(first, lead.listed):
        wins, ties = contest(stream, lead.score, first_to_beat, ties, is_single)
        winner, first_to_beat = leads.cuts[i] if wins else winner, lead.score
    return winner
