# From the project's directory: conda env create --file environment.yml (or mamba, or micromamba)
name: siyaq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14  # OpenCC has no build for 3.15
  - immutables  # a dependency of Snakemake, which pip would have to compile
  - pip
  # conda-forge has neither snakemake nor pyarabic. They come with the project, as do numpy, numba,
  # nltk, pandas and the rest of pyproject.toml's dependencies.
  - pip:
      - --editable .
      - pytest
      - pytest-xdist
      - hypothesis
      - playwright
