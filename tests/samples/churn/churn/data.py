"""Loading the customer table."""

from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
NUMERIC = ["tenure_months", "monthly_charge", "support_calls"]
CATEGORICAL = ["contract", "payment"]


def load_customers():
    customers = pd.read_csv(ROOT / "data" / "customers.csv", index_col="customer_id")
    return customers[NUMERIC + CATEGORICAL], customers["churned"]
