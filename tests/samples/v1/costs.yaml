version: 1
costs:
  legit: {fraud: 10}
  fraud: {legit: 0.75 * amount, fraud: 10}
