name: tables
title: "Tables: who is asking for aid?"
master: solutions/tables.ipynb

# Secret: it draws the hidden inputs. `triage init` gives each course its own.
seed: 740193628551

requirements: [pandas, scikit-learn]

# The keyword classifier is to be written by hand.
forbidden_in: {keywords: [sklearn]}

data:
  bundled: data/sample
