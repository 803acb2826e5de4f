# The settings of `dvc repro`. docs/pipeline.md explains each; null takes the default.
version: 1
profile: quick  # quick needs no network; paper is both studies in full
seed: 0

run:  # changing these reruns nothing
  jobs: null
  device: cpu
  cluster: null
  track: true

networks:
  datasets: null  # names, and FILE:TARGET for your own
  kdd99: false
  methods: null  # names, and module:Name for your own
  repeats: null
  folds: 10
  vary: null  # such as {seed: [0, 1, 2]}
  drop: null
  positive: null
  decimal: null
  dates: null
  types: null
  encoding: null
  no_header: false
  cost_types: [a, b, c]
  curve_points: 11
  hidden_units: 10
  epochs: 200
  weight_decay: 0.0
  scaling: unit
  multiclass: direct
  bags: 10

boosting:
  datasets: null  # names, and FILE:TARGET for your own
  methods: null  # names, and module:Name for your own
  repeats: null
  folds: 10
  vary: null  # such as {seed: [0, 1, 2]}
  drop: null
  positive: null
  decimal: null
  dates: null
  types: null
  encoding: null
  no_header: false
  negative_costs: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  rounds: 20
  tree: entropy
  max_depth: null
  resample: true
  start: uniform
  vote: plain
  tuning_folds: null

compare:
  table: data/example_loans.csv  # generated, not real loans
  query: null  # for a database's address
  decisions: null  # a log and its outcomes, in place of the table
  outcomes: null
  since: null
  target: outcome
  costs: data/example_actions.csv
  methods: [min-risk-logistic, min-risk-gbdt]
  folds: null
  repeats: null
  max_rows: null
  group: null
  time: null
  id: loan_id
  drop: []
  effort: normal
  time_limit: null
  limits: [review=10%]
  never: null  # such as ["approve if age < 18"]
  require: null  # such as ["share(approve)>=90%"]
  base_rates: null
  weight: null
  baseline: null
  taken: null
  propensity: null
  uplift: false
  unknown: null
  matures: null
  as_of: null
  accept: null
  monotone: null
  audit: null
  scores: null
  volume: null
  currency: null
  decimal: null
  dates: null
  types: null
  missing: null
  encoding: null
  no_header: false
  register_as: null
  trust: []

predict: null  # the options of `misclass predict`, for rows that the monitor decides first

evaluate:  # the deployment `monitor` of `make up`; no stage of `dvc repro`
  model: outputs/compare  # or models:/NAME@champion
  table: data/example_later_loans.csv  # generated too
  query: null
  decisions: null
  outcomes: null
  since: null
  taken: null
  propensity: null
  target: outcome
  costs: null
  time: applied
  group: null
  id: loan_id
  weight: null
  base_rates: null
  baseline: null
  unknown: null
  matures: null
  as_of: null
  audit: null
  decimal: null
  dates: null
  encoding: null
  no_header: false
  trust: []
  schedule: null  # a cron line in UTC, such as "0 6 * * 1"
  retrain: false  # start the comparison above when the verdict is retrain
