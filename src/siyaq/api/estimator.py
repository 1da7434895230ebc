"""`TopicModel`: fitting, prediction, curation and updates, over raw texts."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import exceptions
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from siyaq.analysis.curation import curate_model
from siyaq.analysis.selection import build_topic_summary
from siyaq.api.analysis import AnalysisMixin, list_strings
from siyaq.api.display import format_topics_html
from siyaq.api.posts import Posts
from siyaq.api.study import Study
from siyaq.errors import SiyaqError
from siyaq.evaluate.topics import topic_parts
from siyaq.io.files import StrPath
from siyaq.models import DEFAULT_TOPIC_COUNT, MODELS, choose_sampled_model, get_model_class, load
from siyaq.models.base import BaseTopicModel, validate_choice
from siyaq.models.curation import Curation, read_curation
from siyaq.models.results import count_modelled_tokens
from siyaq.outputs.doc_topics import CELLS_PER_BATCH
from siyaq.outputs.paths import AUTOMATIC
from siyaq.text.corpus import RowMetadata, preprocess
from siyaq.text.stopwords import StopWords
from siyaq.utils.validation import validate_integer, validate_timezone

MAX_DEFAULT_THREADS = 16


class NotFittedError(SiyaqError, exceptions.NotFittedError):
    """Raised when a method needs a fitted model."""


class TopicModel(AnalysisMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn estimator from raw texts to topics, with the workflow's defaults and results.

    `texts` is a list, a Series, a table with one column, or a DataFrame with the column `text`. A
    DataFrame's `language`, `date` and `author` are used if present, and its other columns can be
    compared by. A pandas input gives a pandas result with the same index, and any other an array.

    Args:
        topics: "auto", which finds the number of topics, or a number.
        seed: The random seed of a sampled model.
        model: `mixture`, `lda`, `concept`, `tree`, `seq`, `coi` or `cox`. The default is `mixture`,
            unless `topics`, `seed_words` or `iterations` is set: then it is `concept` for posts in
            several languages, and `lda` for posts in one.
        stopwords: Words and phrases to drop, besides each language's function words.
        phrases: Word sequences to count as one term.
        seed_words: A list of words for each seeded topic, starting with topic 0.
        iterations: The number of sweeps of a sampled model.
        timezone: The IANA time zone of trends, and of dates without an offset.
        threads: The number of threads, by default one for each core. It does not affect the result.

    Attributes:
        model_: The fitted model, as `siyaq.load` would return it.
    """

    model_: BaseTopicModel
    _study: Study | None

    def __init__(
        self,
        topics: int | str = AUTOMATIC,
        *,
        seed: int = 1,
        model: str | None = None,
        stopwords: Sequence[str] | None = None,
        phrases: Sequence[str] | None = None,
        seed_words: Sequence[Sequence[str]] | None = None,
        iterations: int | None = None,
        timezone: str = "UTC",
        threads: int | None = None,
    ) -> None:
        self.topics = topics
        self.seed = seed
        self.model = model
        self.stopwords = stopwords
        self.phrases = phrases
        self.seed_words = seed_words
        self.iterations = iterations
        self.timezone = timezone
        self.threads = threads

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a file that `save` or a run wrote. It has no posts until `partial_fit` adds some."""
        model = load(path)
        curate_model(model, Curation())  # a fit's own file has no titles
        estimator = cls()
        estimator.model_, estimator._study = model, None
        return estimator

    def save(self, path: StrPath) -> None:
        """Write the curated model, without the posts, for `load`, `siyaq infer` or `base_model`."""
        self._get_model().save(path)

    def fit(self, texts: Any, y: object = None) -> Self:
        """Find the topics of `texts`, and discard any earlier topics and curation. Ignores `y`."""
        posts = Posts.from_input(texts)
        corpus, rows = preprocess(
            posts.texts,
            posts.languages,
            stopwords=StopWords(words=list_strings(self.stopwords)),
            phrases=list_strings(self.phrases),
        )
        study = Study(self._create_model(rows), posts, corpus, rows, self._get_timezone())
        study.model.fit(corpus, self.iterations)
        return self._adopt_study(study)

    def partial_fit(self, texts: Any, y: object = None) -> Self:
        """Add posts. The topics keep their ids and curation, and new subjects become new topics.

        The result is that of `base_model` on the earlier posts and `texts` together, which the
        other methods then describe. On an unfitted estimator, this is `fit`.
        """
        from siyaq.models.updated import Updated

        if not self.__sklearn_is_fitted__():
            return self.fit(texts)
        posts = Posts.from_input(texts)
        if self._study:
            posts = self._study.posts.append(posts)
        corpus, rows = preprocess(posts.texts, posts.languages, base=self.model_)
        model = Updated(self.model_, threads=self._get_thread_count()).fit(corpus)
        return self._adopt_study(Study(model, posts, corpus, rows, self._get_timezone()))

    def predict(self, texts: Any) -> np.ndarray | pd.Series:
        """Return each text's main topic id, or -1 if none fits."""
        posts, topic_set = Posts.from_input(texts), self._get_model().topic_set
        topics = map(topic_set.find_main_topics, self._iter_inferred_proportions(posts))
        return _index_topics(np.concatenate(list(topics)), posts)

    def fit_predict(self, texts: Any, y: object = None) -> np.ndarray | pd.Series:
        """Fit, and return each text's main topic id, or -1, as in post_topics.parquet."""
        study = self.fit(texts)._get_study()
        topics = study.build_post_topics()["topic"].fill_null(-1).to_numpy()
        return _index_topics(topics, study.posts)

    def transform(self, texts: Any) -> np.ndarray | pd.DataFrame:
        """Return topic shares of shape (texts, topics). A row sums to 1, or to 0 if no topic fits.

        The columns are the rows of `get_topic_info`, so their ids have gaps after a merge or drop.
        """
        posts = Posts.from_input(texts)
        return self._index_shares(np.vstack(list(self._iter_inferred_proportions(posts))), posts)

    def fit_transform(self, texts: Any, y: object = None) -> np.ndarray | pd.DataFrame:
        """Fit, and return the shares of `texts` as in doc_topics.parquet, with 0 for null."""
        study = self.fit(texts)._get_study()
        return self._index_shares(study.get_fitted_proportions(), study.posts)

    def score(self, texts: Any, y: object = None) -> float:
        """Return the mean coherence (NPMI) of the topics' top words in `texts`, from -1 to 1."""
        posts, model = Posts.from_input(texts), self._get_model()
        corpus, _ = model.preprocessor.encode(posts.texts, posts.languages)
        parts = topic_parts(model.get_curated_word_topic(), corpus)
        return float(np.average([p.coherence for p in parts], weights=[p.share for p in parts]))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return `topic_<id>` for each column of `transform`."""
        return np.array([f"topic_{topic}" for topic in self._get_model().topic_set.ids], object)

    def get_topic_info(self) -> pd.DataFrame:
        """Return topic_summary.csv, indexed by topic id. A loaded model has no post counts."""
        model = self._get_model()
        if self._study:
            summary = build_topic_summary(model, [self._study.build_post_topics()])
        else:
            summary = build_topic_summary(model, [])
            summary = summary.select([n for n in summary.column_names if not n.startswith("post")])
        return summary.to_pandas().set_axis(model.topic_set.ids)

    def get_topic_words(self, topic: int, count: int = 10) -> pd.DataFrame:
        """Return the `word`, `language` and `weight` of the `count` top words of `topic`."""
        return self._get_model().get_topic_words(topic, count)

    def curate(self, curation: Mapping[str, Any] | StrPath) -> Self:
        """Apply the setting `curation`, or a file that the report saved, after earlier edits."""
        return self._apply_curation(read_curation(curation))

    def set_topic_names(self, names: Mapping[int, str] | pd.Series) -> Self:
        """Name topics by id, as in `{3: "Syria"}`."""
        names_by_id = names.to_dict() if isinstance(names, pd.Series) else names
        return self._apply_curation(Curation.from_settings({"names": names_by_id}))

    def merge_topics(self, groups: Iterable[Iterable[int]]) -> Self:
        """Merge each group of ids, as in `[[3, 7]]`, into its first. Other ids do not change."""
        return self._apply_curation(Curation.from_settings({"merge": groups}))

    def drop_topics(self, topics: Iterable[int]) -> Self:
        """Remove topics, whose posts then have none. Other ids do not change."""
        return self._apply_curation(Curation.from_settings({"drop": topics}))

    def hide_words(self, words: Iterable[str]) -> Self:
        """Omit words from titles and lists of words. No post changes its topic."""
        return self._apply_curation(Curation.from_settings({"hide_words": words}))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        if not self.__sklearn_is_fitted__():
            return super()._repr_mimebundle_(**kwargs)
        return {"text/plain": repr(self), "text/html": self._repr_html_inner()}

    def _repr_html_inner(self) -> str:
        if not self.__sklearn_is_fitted__():
            return super()._repr_html_inner()
        post_count = len(self._study.posts) if self._study else None
        return format_topics_html(self.get_topic_info(), post_count)

    def _create_model(self, rows: RowMetadata) -> BaseTopicModel:
        is_automatic = isinstance(self.topics, str) and self.topics == AUTOMATIC
        uses_sampler = not is_automatic or self.seed_words or self.iterations
        default_name = choose_sampled_model(Counter(rows.language)) if uses_sampler else "mixture"
        name = validate_choice("model", self.model or default_name, list(MODELS))
        settings: dict[str, Any] = {"seed": self.seed, "threads": self._get_thread_count()}
        if not MODELS[name].finds_topic_count:
            settings["topics"] = DEFAULT_TOPIC_COUNT if is_automatic else self.topics
            settings["seed_words"] = self.seed_words or ()
        elif uses_sampler:
            raise SiyaqError(f"The model {name} takes no `topics`, `seed_words` or `iterations`")
        return get_model_class(name)(**settings)

    def _adopt_study(self, study: Study) -> Self:
        curate_model(study.model, Curation(), study.corpus, study.create_text_reader())
        self.model_, self._study = study.model, study
        return self

    def _apply_curation(self, curation: Curation) -> Self:
        model, study = self._get_model(), self._study
        sources = (study.corpus, study.create_text_reader()) if study else (None, None)
        curate_model(model, curation, *sources)
        return self

    def _iter_inferred_proportions(self, posts: Posts) -> Iterable[np.ndarray]:
        """Yield the curated proportions of at least one batch of `posts`."""
        model, texts, languages = self._get_model(), posts.texts, posts.languages
        batch_size = 1 + CELLS_PER_BATCH // model.topics
        for start in range(0, max(len(texts), 1), batch_size):
            rows = slice(start, start + batch_size)
            corpus, _ = model.preprocessor.encode(texts[rows], languages and languages[rows])
            is_modelled = count_modelled_tokens(model, corpus) > 0
            yield model.topic_set.curate_proportions(model.transform(corpus) * is_modelled[:, None])

    def _index_shares(self, shares: np.ndarray, posts: Posts) -> np.ndarray | pd.DataFrame:
        if not posts.has_index:
            return shares
        return pd.DataFrame(shares, posts.frame.index, self.get_feature_names_out())

    def _get_model(self) -> BaseTopicModel:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TopicModel is not fitted: call `fit` first")
        return self.model_

    def _get_study(self) -> Study:
        self._get_model()
        if self._study is None:
            raise SiyaqError("A stored model has no posts: add them with `partial_fit`")
        return self._study

    def _get_thread_count(self) -> int:
        if self.threads is None:
            return min(os.process_cpu_count() or 1, MAX_DEFAULT_THREADS)
        return validate_integer("threads", self.threads, 1)

    def _get_timezone(self) -> str:
        return validate_timezone(self.timezone)


def _index_topics(topics: np.ndarray, posts: Posts) -> np.ndarray | pd.Series:
    topics = topics.astype(np.int64)
    return pd.Series(topics, posts.frame.index, name="topic") if posts.has_index else topics
