import numpy as np

from siyaq.builders.word_vectors import FORMAT_VERSION, TermVectors
from siyaq.io.archive import write_archive


def test_term_vectors_pool_inflections_and_skip_stop_words(tmp_path):
    frequencies = {"the": 0.5, "prices": 0.25, "oil": 0.2, "price": 0.125}
    header, arrays = {"words": {"en": frequencies}}, {"en": np.eye(4, dtype=np.float32)}
    write_archive(tmp_path / "vectors", "vectors", FORMAT_VERSION, header, arrays)
    vectors = TermVectors.load(tmp_path / "vectors", "en")
    assert vectors.term_ids == {"price": 0, "oil": 1}
    assert vectors.forms == ["prices", "oil"]
    assert vectors.frequencies.tolist() == [0.375, 0.2]
    assert np.allclose(np.linalg.norm(vectors.vectors, axis=1), 1)
