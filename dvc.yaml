# A stage depends on its data, the pinned libraries and the code. A rerun after an edit is quick: `train` and
# `compare` keep each result under a hash of the code that computed it, and compute only what is missing.
stages:
  fetch:
    foreach: [uci, kdd99, own]
    do:
      desc: >-
        Fetch the public data and check its hashes; `own` hashes the user's files and classes.
        It always runs, so a partial fetch is never final and an edit is always seen.
      cmd: python -m flows.fetch ${item}
      always_changed: true
      params: [profile, networks.datasets, networks.kdd99, boosting.datasets]
      outs:
        - outputs/raw/${item}:
            persist: true

  prepare:
    desc: Turn the original files into one table for each data set of each study.
    cmd: python -m flows.prepare
    deps:
      - outputs/raw/uci
      - outputs/raw/kdd99
      - outputs/raw/own/tables.json
      - requirements.txt
      - flows
      - src/misclass
    params: [profile, networks.datasets, networks.kdd99, boosting.datasets]
    outs:
      - outputs/networks/data
      - outputs/boosting/data

  train:
    foreach: [networks, boosting]
    do:
      desc: Train each method under each cost setting, and log to MLflow. Finished results are kept.
      cmd: python -m flows.train ${item}
      deps:
        - outputs/${item}/data
        - outputs/raw/own/${item}-methods.json
        - requirements.txt
        - flows
        - src/misclass
      params:
        - profile
        - seed
        - ${item}
      outs:
        - outputs/${item}/results:
            persist: true

  evaluate:
    foreach: [networks, boosting]
    do:
      desc: Write the paper's tables, tests and figures, and the report.
      cmd: python -m flows.evaluate ${item}
      deps:
        - outputs/${item}/results
        - requirements.txt
        - flows
        - src/misclass
      outs:
        - outputs/${item}/report
      metrics:
        - outputs/${item}/metrics.json

  compare:
    desc: Find the cheapest method for the table that params.yaml names, if it names one.
    cmd: python -m flows.compare
    deps:
      - outputs/raw/own/compare.json  # its section of params.yaml, which may be null, and the hashes of its files
      - requirements.txt
      - flows
      - src/misclass
    params: [seed]
    outs:
      - outputs/compare:
          persist: true
    metrics:
      - outputs/compare.json

plots:
  - outputs/networks/report/figures
  - outputs/boosting/report/figures
  - outputs/compare/leaderboard.csv:
      template: bar_horizontal_sorted
      x: cost
      y: method
