import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from polyevent.detectors.neural.ngram_index import NgramIndex


def test_cosines_are_those_of_scikit_learn():
    entries, phrases = ["vita", "kufa", "a", "piga vita", "mamama"], ["vitani", "a", "kufa vita", "mama", "xyz"]
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit(entries + phrases)
    weigh = TfidfTransformer().fit(counter.transform(entries)).transform
    expected = weigh(counter.transform(phrases)) @ weigh(counter.transform(entries)).T
    np.testing.assert_allclose(list(map(NgramIndex(entries).cosines, phrases)), expected.toarray())
