name: assignment
title: My assignment
master: solutions/assignment.ipynb

# Hidden cases draw their inputs from this number. Keep it, and this whole folder, from students.
seed: 315270948816

# late:
#   timezone: America/New_York
#   due: 2030-03-14 23:59
#   penalty_per_day: 10%
