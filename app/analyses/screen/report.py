"""What a screen's report template calls."""

from app.analyses.screen.exports import screen_csv
from app.analyses.screen.matrix import matrix_cells, signs_in
from core.analyses.pair.wording import between, headline, strength
from core.analyses.screen.summary import ABOUT_BANDS, count_links

HELPERS = {
    "ABOUT_BANDS": ABOUT_BANDS,
    "between": between,
    "count_links": count_links,
    "headline": headline,
    "matrix_cells": matrix_cells,
    "screen_csv": screen_csv,
    "signs_in": signs_in,
    "strength": strength,
}
