"""Values of the `status` column: `OK`, or the reason that a row is not modelled."""

OK = "ok"
EMPTY = "empty"
DELETED = "deleted"  # only a placeholder, such as [deleted]
NO_WORDS = "no words"  # only emoji, punctuation, markup or addresses
REVERSED_ARABIC = "backwards Arabic"
RARE_LANGUAGE = "rare language"
STOP_WORDS = "only stop words"  # or numbers
PRUNED = "only rare or ubiquitous words"
# At inference:
UNKNOWN_LANGUAGE = "language not in the model"
UNKNOWN_WORDS = "no known words"
# From the model:
NO_MODELLED_WORD = "no word that this model knows"
NO_TOPIC = "fits no topic"
DROPPED_TOPIC = "topic dropped"
