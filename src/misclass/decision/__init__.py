"""Costs and limits, the `Policy` that chooses actions under them, and the `Ledger` that prices those actions."""
