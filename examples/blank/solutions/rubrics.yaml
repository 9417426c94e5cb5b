outliers:
  - {key: cause, text: Says that extreme values pull the mean, points: 1}
  - {key: remedy, text: Offers a summary that resists them, points: 1}
