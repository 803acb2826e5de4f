# The grids of `make sweep`. docs/findings.md has what they show.
# A grid runs every combination of its values. What it leaves out is as in `settings`, or else the default.
# The claims are judged under each of the `readings`. The `experiments` serve the papers' open questions.
version: 1

networks:
  # The paper's t-test pairs the repeats, so all ten are kept. Three folds in place of ten save the time.
  # KDD-99 is left out, since it would double the time.
  settings:
    repeats: 10
    folds: 3
    datasets: [echocardiogram, hepatitis, heart_s, heart, horse, credit, breast-w, diabetes, german, euthyroid, hypothyroid,
               lymphography, glass, soybean, annealing, vowel, splice, abalone, satellite, waveform]
  readings:
    - {scaling: [unit, standard, none]}
    - {hidden_units: [5, 20]}
    - {epochs: [50, 400]}
    - {seed: [1, 2]}
  experiments:
    - multiclass: [direct, pairwise]
      datasets: [[lymphography, glass, waveform, soybean, annealing, vowel, splice, abalone, satellite]]
      repeats: [3]
    - bags: [1, 3, 10]
      methods: [[bp, soft-ensemble, bagged-ensemble]]
      cost_types: [c]
      curve_points: [0]
      repeats: [3]

boosting:
  # The paper's t-test pairs the folds: 10 here, and 50 in the paper.
  settings: {repeats: 1, folds: 10}
  readings:
    # Every choice with every other, at our number of rounds and at that of Sun et al., who boosted C4.5.
    - {tree: [entropy], max_depth: [1, 3, none], rounds: [20], resample: [true, false], start: [uniform, costs], vote: [plain, min-cost]}
    - {tree: [c45], rounds: [10], resample: [true, false], start: [uniform, costs], vote: [plain, min-cost]}
    # Other numbers of rounds. Only small trees are quick enough for many.
    - {max_depth: [1, 3], rounds: [50, 200], resample: [true, false], vote: [plain, min-cost]}
    - {max_depth: [1, 3, none], rounds: [10], resample: [true, false]}
    - {max_depth: [3], rounds: [100], resample: [false]}
    - {rounds: [50]}
    - {tree: [c45], rounds: [20]}
  experiments:
    - {methods: [[adac1, adac2, adac3]], tuning_folds: [3]}
    # The rules get the trees that AdaMEC has.
    - {methods: [[adacost, csb1, csb2, adac1, adac2, adac3, adamec]], max_depth: [3], rounds: [100], resample: [false]}
