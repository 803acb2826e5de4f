"""What survives of the paper's own figures."""

# BP's errors per test fold.
BP_ERRORS = {
    "echocardiogram": 4.36,
    "hepatitis": 2.94,
    "heart_s": 5.53,
    "heart": 6.18,
    "horse": 7.03,
    "breast-w": 3.06,
    "euthyroid": 9.79,
    "hypothyroid": 4.07,
    "lymphography": 2.88,
    "glass": 7.12,
    "soybean": 7.31,
}
# BP's high-cost errors per test fold, by cost type. The two-class sets are under type c.
BP_HIGH_COST_ERRORS = {
    "a": {"lymphography": 0.98, "glass": 1.28, "soybean": 0.29, "annealing": 1.45, "vowel": 3.41},
    "b": {"lymphography": 1.66, "glass": 5.56, "soybean": 5.71},
    "c": {
        "echocardiogram": 2.20,
        "hepatitis": 1.45,
        "heart_s": 2.58,
        "heart": 3.12,
        "horse": 3.48,
        "credit": 5.15,
        "breast-w": 1.50,
        "diabetes": 8.91,
        "euthyroid": 4.88,
        "hypothyroid": 1.95,
        "lymphography": 2.05,
        "glass": 6.59,
        "soybean": 6.15,
    },
}
# Totals per test fold can be set beside the paper's only if the folds are as large.
FOLDS = 10

# Table XIII, by cost type: c for the two-class sets, and a for the others.
Q_STATISTICS = {
    "c": {
        "echocardiogram": 0.779,
        "hepatitis": 0.552,
        "heart_s": 0.774,
        "heart": 0.790,
        "horse": 0.826,
        "credit": 0.884,
        "breast-w": 0.805,
        "diabetes": 0.948,
        "german": 0.774,
        "euthyroid": 0.902,
        "hypothyroid": 0.925,
    },
    "a": {
        "lymphography": 0.365,
        "glass": 0.615,
        "waveform": 0.815,
        "soybean": 0.518,
        "annealing": 0.019,
        "vowel": 0.706,
        "splice": 0.884,
        "abalone": 0.974,
        "satellite": 0.936,
    },
}
# Our copy of the table has lost the middle of each row. So a multi-class set has its Q under type a, and its
# deviation under type c.
Q_DEVIATIONS = {
    "c": {
        "echocardiogram": 0.135,
        "hepatitis": 0.201,
        "heart_s": 0.083,
        "heart": 0.092,
        "horse": 0.064,
        "credit": 0.038,
        "breast-w": 0.082,
        "diabetes": 0.028,
        "german": 0.107,
        "euthyroid": 0.089,
        "hypothyroid": 0.074,
        "lymphography": 0.142,
        "glass": 0.134,
        "waveform": 0.023,
        "soybean": 0.141,
        "annealing": 0.088,
        "vowel": 0.039,
        "splice": 0.072,
        "abalone": 0.048,
        "satellite": 0.010,
    },
    "real": {"kdd99": 0.315},
}
