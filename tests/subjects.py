"""Synthetic posts on known subjects, from model-written lists of words."""

import numpy as np
import pandas as pd

FILLER = "really people think good time thing today going new day look right year great".split()  # noqa: SIM905
SUBJECTS = {
    "oil": ("en", "oil barrel crude refinery pipeline petrol tanker drilling"),
    "tennis": ("en", "tennis racket Wimbledon serve tournament umpire volley backhand"),
    "volcano": ("en", "volcano lava eruption ash crater magma evacuation tremor"),
    "vaccine": ("en", "vaccine dose clinic virus nurse immunity booster injection"),
    "chess": ("en", "chess pawn bishop checkmate grandmaster rook gambit endgame"),
    "bakery": ("en", "bread flour oven yeast dough baker crust sourdough"),
    "oil_ar": ("ar", "النفط برميل الخام مصفاة أنابيب البنزين ناقلة الحفر"),
    "school_ar": ("ar", "مدرسة معلم طالب امتحان درس كتاب فصل تعليم"),
}


def generate_posts(subjects, count=40, seed=0):
    """Return `count` posts on each of `subjects`, with the columns text, language and subject."""
    rng, rows = np.random.default_rng(seed), []
    for subject in subjects:
        language, words = SUBJECTS[subject]
        keyword, *others = words.split()
        for _ in range(count):
            filler = rng.choice(FILLER, 3 * (language == "en"), replace=False)
            text = " ".join(rng.permutation([keyword, *rng.choice(others, 3, False), *filler]))
            rows.append((text, language, subject))
    return pd.DataFrame(rows, columns=["text", "language", "subject"])
