"""Write the tables of `guide.md` into the working folder. They are generated: no real person or payment is in them."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
from scipy.special import expit

EXPORTED = pd.Timestamp("2025-12-31")


def applications(rng: np.random.Generator, n_rows: int) -> pd.DataFrame:
    """Draw applications with the decisions of a rule on late payments, and what would come of each loan."""
    income = rng.lognormal(mean=10.6, sigma=0.45, size=n_rows).round(-2)
    amount = (income * rng.lognormal(mean=-2, sigma=0.6, size=n_rows)).round(-2).clip(min=500)
    late_payments = rng.poisson(0.5, n_rows)
    card_use = rng.beta(1, 2, n_rows).round(2)
    risk = expit(-6.2 + 4 * amount / income + 0.6 * late_payments + 2.5 * (late_payments >= 2) + 4 * card_use)
    return pd.DataFrame(
        {
            "application": [f"A{number}" for number in range(n_rows)],
            "amount": amount,
            "income": income,
            "late_payments": late_payments,
            "card_use": card_use,
            "decision": np.where(late_payments >= 2, "decline", "approve"),
            "status": np.where(rng.random(n_rows) < risk, "default", "repaid"),
        }
    )


def as_exported(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Spread applications over five years, and keep only what the lender knows of them today."""
    days_old = np.sort(rng.integers(5 * 365, size=len(table)))[::-1]
    days_to_outcome = np.where(table.status == "default", rng.integers(90, 365, len(table)), 365)
    status = table.status.where(days_old >= days_to_outcome, "current").where(table.decision == "approve")
    table.insert(1, "applied", EXPORTED - pd.to_timedelta(days_old, "D"))
    return table.assign(status=status, collection_fee=35 * ((status == "default") & (rng.random(len(table)) < 0.85)))


def pilot(rng: np.random.Generator, n_rows: int) -> pd.DataFrame:
    """Draw applications that were all approved, some of them from minors. The young use their cards most."""
    table = applications(rng, n_rows).drop(columns="decision")
    age = (rng.uniform(16, 75, n_rows) - 25 * table.card_use).clip(lower=16).astype(int)
    return table.assign(age=age, sex=rng.choice(["female", "male"], n_rows))


def payments(rng: np.random.Generator, n_rows: int) -> pd.DataFrame:
    """Draw payments, with a vendor's score from 0 to 999 that sees a signal which the other columns lack."""
    hidden_signal = rng.normal(size=n_rows)
    abroad = rng.random(n_rows) < 0.15
    log_odds = -4.6 + 1.8 * hidden_signal + 1.2 * abroad
    return pd.DataFrame(
        {
            "amount": rng.lognormal(mean=4.5, sigma=1, size=n_rows).round(2) + 10,
            "abroad": np.where(abroad, "yes", "no"),
            "hour": rng.integers(24, size=n_rows),
            "vendor_score": (999 * expit(log_odds / 3 + 1)).round(),
            "outcome": np.where(rng.random(n_rows) < expit(log_odds), "fraud", "legit"),
        }
    )


def customers(rng: np.random.Generator, n_rows: int) -> pd.DataFrame:
    """Draw customers, with their true chances of leaving without the offer and with it.

    Those who complain are likeliest to leave, and an offer does not change their minds. It keeps those who look at
    prices, and it reminds some old customers that they could leave.
    """
    months = rng.integers(1, 72, n_rows)
    complaints = rng.poisson(0.7, n_rows)
    price_visits = rng.poisson(0.6, n_rows)
    log_odds = -1.5 - 0.02 * months + 0.9 * complaints + 0.5 * price_visits
    effect = np.where(price_visits > 0, -2.4, 0) * (complaints < 2) + 0.5 * (months > 48)
    return pd.DataFrame(
        {
            "customer_id": [f"C{number}" for number in range(n_rows)],
            "value": rng.lognormal(mean=6.6, sigma=0.5, size=n_rows).round(),
            "months": months,
            "complaints": complaints,
            "price_visits": price_visits,
            "truth_if_nothing": expit(log_odds).round(4),
            "truth_if_offer": expit(log_odds + effect).round(4),
        }
    )


def as_a_trial(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Give half of the customers the offer at random, and keep only what the company sees."""
    got_offer = rng.random(len(table)) < 0.5
    leaves = rng.random(len(table)) < np.where(got_offer, table.truth_if_offer, table.truth_if_nothing)
    seen = table.drop(columns=["truth_if_nothing", "truth_if_offer"])
    return seen.assign(sent=np.where(got_offer, "offer", "nothing"), outcome=np.where(leaves, "leaves", "stays"))


def orders(rng: np.random.Generator, n_rows: int, first_id: int = 0, has_changed: bool = False) -> pd.DataFrame:
    """Draw a shop's orders. Fraud comes from abroad, until the world changes and it comes by express delivery."""
    abroad, express = rng.random((2, n_rows)) < 0.15
    account_days = rng.exponential(300, n_rows).round()
    log_odds = -3.5 + 3.5 * (express if has_changed else abroad) - account_days / 400
    return pd.DataFrame(
        {
            "order_id": [f"O{number}" for number in range(first_id, first_id + n_rows)],
            "amount": rng.lognormal(mean=4, sigma=0.5, size=n_rows).round(2) + 10,
            "abroad": np.where(abroad, "yes", "no"),
            "delivery": np.where(express, "express", "standard"),
            "account_days": account_days,
            "outcome": np.where(rng.random(n_rows) < expit(log_odds), "fraud", "legit"),
        }
    )


def shop_tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Give the past orders, the new ones, and what will be learned of those."""
    past, new = orders(rng, 2000), orders(rng, 1500, first_id=2000)
    return {"history": past, "orders": new.drop(columns="outcome"), "settled": new[["order_id", "outcome"]]}


def main() -> None:
    """Write a past and a new table for each case."""
    rng = np.random.default_rng(0)
    tables = {
        "applications": as_exported(rng, applications(rng, 12_000)),
        "applications_new": applications(rng, 20_000),
        "payments_past": payments(rng, 5000),
        "payments_new": payments(rng, 5000),
        "customers_trial": as_a_trial(rng, customers(rng, 8000)),
        "customers_new": customers(rng, 3000),
        "pilot": pilot(rng, 6000),
        "pilot_new": pilot(rng, 5000),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    with closing(sqlite3.connect("shop.db")) as database:
        for name, table in shop_tables(rng).items():
            table.to_sql(name, database, index=False, if_exists="replace")


if __name__ == "__main__":
    main()
