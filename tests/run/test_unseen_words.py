import numpy as np
import pytest

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.unseen_words import NEAREST_SPELLINGS, SpellingIndex


@pytest.mark.parametrize("distant", [0, 3, 40])
def test_the_ten_closest_words_lend_however_distant(distant):
    """Each further letter makes a word less like the query, down to a small share of the best."""
    words = ["horse", *("h" + "x" * length for length in range(distant, 0, -1)), "qqq"]
    index = SpellingIndex(Embeddings("en", words, np.eye(len(words), dtype=np.float32)))
    lenders = {words[row] for row in np.flatnonzero(index.vector("horses"))}
    assert lenders == {"horse", *sorted(words[1:-1])[: NEAREST_SPELLINGS - 1]}
    assert not index.vector("中").any()
