name: spam
title: "Spam: a filter that looks too good"
master: solutions/spam.ipynb

# Secret: it draws the hidden inputs. `triage init` gives each course its own.
seed: 582046913

# For students who change a demonstration cell. Unchanged ones are skipped.
requirements: [scikit-learn]

data:
  bundled: data/sample
  prepared: data/prepared
  script: data/generate.py
