"""Generate `data/example_loans.csv`. No real loan or person is in it."""

import numpy as np
import pandas as pd

ROWS = 800
rng = np.random.default_rng(0)
income = rng.lognormal(10.6, 0.45, ROWS).round(-2)
amount = (income * rng.lognormal(-1.9, 0.7, ROWS)).round(-2).clip(500)
purpose = rng.choice(["car", "home", "education", "business"], ROWS, p=[0.4, 0.3, 0.15, 0.15])
late, years, owns = rng.poisson(0.6, ROWS), rng.exponential(6, ROWS).round(), rng.random(ROWS) < 0.45
odds = -3.4 + 4.5 * amount / income + 1.1 * late + 1.2 * (purpose == "business") + 1.3 * (years < 2) - 0.8 * owns
loans = {
    "loan_id": [f"L{number:04}" for number in range(1, ROWS + 1)],
    "applied": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 730, ROWS)), unit="D"),
    "amount": amount,
    "income": np.where(rng.random(ROWS) < 0.04, np.nan, income),
    "purpose": purpose,
    "years_employed": years,
    "late_payments": late,
    "owns_home": np.where(owns, "yes", "no"),
    "outcome": np.where(rng.logistic(size=ROWS) < odds, "default", "repaid"),
}
pd.DataFrame(loans).to_csv("data/example_loans.csv", index=False, float_format="%.0f")
