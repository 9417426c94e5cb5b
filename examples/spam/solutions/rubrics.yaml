why_perfect:
  - {key: cause, text: "Says that training and test messages are near copies from the same few templates", points: 2}
  - {key: evidence, text: "Supports this with a figure from the overlap check or the split by template", points: 1}
  - {key: duplicates, text: "Explains that dropping exact copies leaves the near copies", points: 1}
  - {key: remedy, text: "Proposes a test set from unseen templates, senders or later dates", points: 1}
small_data:
  - {key: comparison, text: "Compares counts with TF-IDF over the many splits, with figures", points: 1}
  - {key: spread, text: "Notes that the splits differ by more than the features do, so one split proves little", points: 1}
  - {key: error, text: "Explains one real error by its n-grams or by a template missing from training", points: 2}
  - {key: cost, text: "Argues which kind of error costs more, and for whom", points: 1}
