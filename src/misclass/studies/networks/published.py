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
