"""Generate the loans in `data/`: `python docs/make_example.py`. No real loan or person is in them."""

import numpy as np
import pandas as pd

N_LOANS = 800
PURPOSE_SHARES = {"car": 0.4, "home": 0.3, "education": 0.15, "business": 0.15}
HOME_OWNER_SHARE = 0.45
UNKNOWN_INCOME_SHARE = 0.04
SMALLEST_AMOUNT = 500
FIRST_DAY = pd.Timestamp("2024-01-01")
N_DAYS = 730
N_UNSETTLED = 130  # of the later loans


def example_loans(rng: np.random.Generator, downturn: float = 0) -> pd.DataFrame:
    """Draw loans whose risk of default follows a logistic model. A `downturn` adds to the log odds as time passes."""
    income = rng.lognormal(mean=10.6, sigma=0.45, size=N_LOANS).round(-2)
    share_of_income = rng.lognormal(mean=-1.9, sigma=0.7, size=N_LOANS)
    amount = (income * share_of_income).round(-2).clip(min=SMALLEST_AMOUNT)
    purpose = rng.choice(list(PURPOSE_SHARES), size=N_LOANS, p=list(PURPOSE_SHARES.values()))
    late_payments = rng.poisson(0.6 + downturn / 10, size=N_LOANS)
    years_employed = rng.exponential(6, size=N_LOANS).round()
    owns_home = rng.random(N_LOANS) < HOME_OWNER_SHARE
    day = np.sort(rng.integers(N_DAYS, size=N_LOANS))
    is_income_unknown = rng.random(N_LOANS) < UNKNOWN_INCOME_SHARE

    log_odds_of_default = (
        -3.4
        + 4.5 * amount / income
        + 1.1 * late_payments
        + 1.2 * (purpose == "business")
        + 1.3 * (years_employed < 2)
        - 0.8 * owns_home
        + downturn * day / N_DAYS
    )
    defaults = rng.logistic(size=N_LOANS) < log_odds_of_default

    return pd.DataFrame(
        {
            "loan_id": [f"L{number:04}" for number in range(1, N_LOANS + 1)],
            "applied": FIRST_DAY + pd.to_timedelta(day, unit="D"),
            "amount": amount,
            "income": np.where(is_income_unknown, np.nan, income),
            "purpose": purpose,
            "years_employed": years_employed,
            "late_payments": late_payments,
            "owns_home": np.where(owns_home, "yes", "no"),
            "outcome": np.where(defaults, "default", "repaid"),
        }
    )


def later_loans(rng: np.random.Generator) -> pd.DataFrame:
    """Draw the next year's loans, in a downturn. The outcomes of the latest are not known yet."""
    loans = example_loans(rng, downturn=4)
    return loans.assign(
        loan_id=[f"L{N_LOANS + number:04}" for number in range(1, N_LOANS + 1)],
        applied=(FIRST_DAY + pd.Timedelta(days=N_DAYS + 1) + (loans.applied - FIRST_DAY) / 2).dt.floor("D"),
        outcome=loans.outcome[:-N_UNSETTLED],
    )


if __name__ == "__main__":
    example_loans(np.random.default_rng(0)).to_csv("data/example_loans.csv", index=False, float_format="%.0f")
    later_loans(np.random.default_rng(1)).to_csv("data/example_later_loans.csv", index=False, float_format="%.0f")
