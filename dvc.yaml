stages:
  fetch:
    foreach: [uci, kdd99]
    do:
      desc: Fetch the public data and check its hashes. It always runs, so a partial fetch is never final.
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
      - flows/prepare.py
      - src/misclass/datasets
      - src/misclass/studies/data.py
      - outputs/raw/uci
      - outputs/raw/kdd99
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
        - flows/train.py
        - src/misclass/arrays.py
        - src/misclass/boosting
        - src/misclass/costs
        - src/misclass/datasets
        - src/misclass/runner
        - src/misclass/learners
        - src/misclass/methods
        - src/misclass/metrics
        - src/misclass/networks
        - src/misclass/sampling
        - src/misclass/seeds.py
        - src/misclass/reading
        - src/misclass/studies/workflow.py
        - outputs/${item}/data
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
        - flows/evaluate.py
        - src/misclass/metrics
        - src/misclass/reports
        - src/misclass/stats
        - outputs/${item}/results
      outs:
        - outputs/${item}/report
      metrics:
        - outputs/${item}/metrics.json

  compare:
    desc: Find the cheapest method for the table that params.yaml names.
    cmd: python -m flows.compare
    deps:
      - flows/compare.py
      - src/misclass
      - ${compare.table}
      - ${compare.costs}
    params: [seed, compare]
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
