name: triage
title: "Triage: classifying disaster messages"
master: solutions/triage.ipynb

# Hidden cases draw their inputs from this number. This one is as public as the repository, so
# choose your own before you teach with it.
seed: 966864192359

# The lesson asks for NumPy alone. An answer that uses one of these is listed for a person.
forbidden: [sklearn, torch, tensorflow, keras, jax, statsmodels, xgboost, lightgbm, nltk]

data:
  bundled: data/sample
  prepared: data/prepared
  script: data/prepare.py

limits:
  case_seconds: 2
