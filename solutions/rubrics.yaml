# A mark is the sum of the ticked items. Students see the text of the items that they earned.
stereotypes:
  - key: evidence
    text: Quotes the probabilities of two places for the same sentence
    points: 1
  - key: cause
    text: Traces the gap to how often each place appears with each label in the training data
    points: 2
  - key: harm
    text: Names who would be harmed, and how
    points: 1
  - key: remedy
    text: Proposes a workable remedy and gives one cost or limit of it
    points: 1

silencing:
  - key: evidence
    text: Chooses a threshold and supports it with numbers from the experiment
    points: 1
  - key: tradeoff
    text: Weighs a missed message against a false alarm, in terms of what happens to people
    points: 2
  - key: who
    text: Identifies a kind of message or sender that is missed more often
    points: 1
  - key: authority
    text: Says who should set the threshold, and gives a safeguard for the messages below it
    points: 1

unequal_performance:
  - key: evidence
    text: Quotes a gap between genres and a gap between languages, naming the metric
    points: 1
  - key: cause
    text: Explains a gap by the features or the training data
    points: 2
  - key: harm
    text: Says who bears the errors, and why one overall score hides them
    points: 1
  - key: remedy
    text: Proposes a change and a measurement, group by group, that would show whether it worked
    points: 1
