# What `./run lint` installs into .deps/.
name: warpcalc-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22  # skips system headers, which halves its time
  - clang=22
  - buf=1.66
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
  # The types that mypy checks the Python sources against.
  - numpy=2
  - pandas-stubs=3.0
  - types-protobuf=7
  - types-tqdm=4
  - matplotlib-base=3
