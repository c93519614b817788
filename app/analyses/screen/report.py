"""What a screen's report template calls."""

from app.analyses.screen.exports import screen_csv
from app.analyses.screen.matrix import matrix_cells, signs_in
from core.analyses.pair.wording import headline, strength
from core.analyses.screen.summary import count_links

HELPERS = {
    "count_links": count_links,
    "headline": headline,
    "matrix_cells": matrix_cells,
    "screen_csv": screen_csv,
    "signs_in": signs_in,
    "strength": strength,
}
