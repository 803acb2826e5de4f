# A stage's deps are its data, the pinned libraries, and the code that its flow imports.
# tests/flows/test_stage_dependencies.py holds them to the imports, and says what to add or remove.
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
      - flows/__init__.py
      - flows/common.py
      - flows/prepare.py
      - flows/stage.py
      - flows/temporary_server.py
      - src/misclass/__init__.py
      - src/misclass/aliases.py
      - src/misclass/arrays.py
      - src/misclass/comparison/settings.py
      - src/misclass/compiling.py
      - src/misclass/costs
      - src/misclass/datasets
      - src/misclass/deadlines.py
      - src/misclass/errors.py
      - src/misclass/features
      - src/misclass/files.py
      - src/misclass/methods/training_data.py
      - src/misclass/monitoring/settings.py
      - src/misclass/names.py
      - src/misclass/params.py
      - src/misclass/reading
      - src/misclass/runner/fingerprints.py
      - src/misclass/runner/progress.py
      - src/misclass/runner/source_code.py
      - src/misclass/runner/units.py
      - src/misclass/runner/user_code.py
      - src/misclass/seeds.py
      - src/misclass/settings.py
      - src/misclass/size_limits.py
      - src/misclass/starting.py
      - src/misclass/storable.py
      - src/misclass/studies/boosting/settings.py
      - src/misclass/studies/data.py
      - src/misclass/studies/dataset.py
      - src/misclass/studies/networks/settings.py
      - src/misclass/studies/own_data.py
      - src/misclass/studies/own_names.py
      - src/misclass/studies/settings.py
      - src/misclass/studies/sources.py
      - src/misclass/tracking/__init__.py
      - src/misclass/tracking/flow_run.py
      - src/misclass/tracking/servers.py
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
        - flows/__init__.py
        - flows/artifacts.py
        - flows/common.py
        - flows/stage.py
        - flows/tasks.py
        - flows/temporary_server.py
        - flows/train.py
        - src/misclass/__init__.py
        - src/misclass/aliases.py
        - src/misclass/arrays.py
        - src/misclass/boosting
        - src/misclass/comparison/settings.py
        - src/misclass/compiling.py
        - src/misclass/costs
        - src/misclass/datasets
        - src/misclass/deadlines.py
        - src/misclass/errors.py
        - src/misclass/features
        - src/misclass/files.py
        - src/misclass/learners
        - src/misclass/methods
        - src/misclass/metrics
        - src/misclass/monitoring/settings.py
        - src/misclass/names.py
        - src/misclass/networks
        - src/misclass/params.py
        - src/misclass/reading
        - src/misclass/runner
        - src/misclass/sampling
        - src/misclass/seeds.py
        - src/misclass/settings.py
        - src/misclass/simd.py
        - src/misclass/size_limits.py
        - src/misclass/starting.py
        - src/misclass/storable.py
        - src/misclass/studies/boosting/plan.py
        - src/misclass/studies/boosting/settings.py
        - src/misclass/studies/data.py
        - src/misclass/studies/dataset.py
        - src/misclass/studies/manifest.py
        - src/misclass/studies/mlflow_runs.py
        - src/misclass/studies/networks/plan.py
        - src/misclass/studies/networks/random_costs.py
        - src/misclass/studies/networks/settings.py
        - src/misclass/studies/own_data.py
        - src/misclass/studies/own_methods.py
        - src/misclass/studies/own_names.py
        - src/misclass/studies/planner.py
        - src/misclass/studies/registry/plans.py
        - src/misclass/studies/settings.py
        - src/misclass/studies/sources.py
        - src/misclass/studies/training.py
        - src/misclass/threads.py
        - src/misclass/tracking
        - src/misclass/writing.py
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
        - flows/__init__.py
        - flows/artifacts.py
        - flows/common.py
        - flows/evaluate.py
        - flows/stage.py
        - flows/temporary_server.py
        - src/misclass/__init__.py
        - src/misclass/aliases.py
        - src/misclass/arrays.py
        - src/misclass/boosting
        - src/misclass/comparison/settings.py
        - src/misclass/compiling.py
        - src/misclass/costs
        - src/misclass/deadlines.py
        - src/misclass/errors.py
        - src/misclass/features
        - src/misclass/files.py
        - src/misclass/learners
        - src/misclass/methods
        - src/misclass/metrics
        - src/misclass/monitoring/settings.py
        - src/misclass/names.py
        - src/misclass/networks
        - src/misclass/params.py
        - src/misclass/reading
        - src/misclass/reports
        - src/misclass/runner/fingerprints.py
        - src/misclass/runner/progress.py
        - src/misclass/runner/results.py
        - src/misclass/runner/source_code.py
        - src/misclass/runner/units.py
        - src/misclass/runner/user_code.py
        - src/misclass/sampling
        - src/misclass/seeds.py
        - src/misclass/settings.py
        - src/misclass/simd.py
        - src/misclass/size_limits.py
        - src/misclass/stats
        - src/misclass/starting.py
        - src/misclass/storable.py
        - src/misclass/studies/boosting
        - src/misclass/studies/claims.py
        - src/misclass/studies/evaluating.py
        - src/misclass/studies/manifest.py
        - src/misclass/studies/mlflow_runs.py
        - src/misclass/studies/networks
        - src/misclass/studies/ranking.py
        - src/misclass/studies/registry/reports.py
        - src/misclass/studies/report.py
        - src/misclass/studies/settings.py
        - src/misclass/threads.py
        - src/misclass/tracking/__init__.py
        - src/misclass/tracking/environment.py
        - src/misclass/tracking/executions.py
        - src/misclass/tracking/flow_run.py
        - src/misclass/tracking/lineage.py
        - src/misclass/tracking/links.py
        - src/misclass/tracking/local_store.py
        - src/misclass/tracking/logged_models.py
        - src/misclass/tracking/passwords.py
        - src/misclass/tracking/runs.py
        - src/misclass/tracking/servers.py
        - src/misclass/tracking/store.py
        - src/misclass/writing.py
      outs:
        - outputs/${item}/report
      metrics:
        - outputs/${item}/metrics.json

  compare:
    desc: Find the cheapest method for the table that params.yaml names.
    cmd: python -m flows.compare
    deps:
      - ${compare.table}
      - ${compare.costs}
      - outputs/raw/own/compare-methods.json
      - requirements.txt
      - flows/__init__.py
      - flows/artifacts.py
      - flows/common.py
      - flows/compare.py
      - flows/stage.py
      - flows/tasks.py
      - flows/temporary_server.py
      - src/misclass/__init__.py
      - src/misclass/aliases.py
      - src/misclass/arrays.py
      - src/misclass/boosting
      - src/misclass/comparison
      - src/misclass/compiling.py
      - src/misclass/costs
      - src/misclass/deadlines.py
      - src/misclass/errors.py
      - src/misclass/features
      - src/misclass/files.py
      - src/misclass/learners
      - src/misclass/methods
      - src/misclass/metrics
      - src/misclass/monitoring/champion.py
      - src/misclass/monitoring/duel.py
      - src/misclass/monitoring/new_rows.py
      - src/misclass/monitoring/seen.py
      - src/misclass/monitoring/settings.py
      - src/misclass/names.py
      - src/misclass/networks
      - src/misclass/params.py
      - src/misclass/reading
      - src/misclass/reports
      - src/misclass/runner
      - src/misclass/sampling
      - src/misclass/seeds.py
      - src/misclass/settings.py
      - src/misclass/simd.py
      - src/misclass/size_limits.py
      - src/misclass/stats/intervals.py
      - src/misclass/stats/money.py
      - src/misclass/stats/significance.py
      - src/misclass/starting.py
      - src/misclass/storable.py
      - src/misclass/studies/boosting/settings.py
      - src/misclass/studies/networks/settings.py
      - src/misclass/studies/settings.py
      - src/misclass/threads.py
      - src/misclass/tracking
      - src/misclass/writing.py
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
