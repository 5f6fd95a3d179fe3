"""Make up the customer table."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 400
rng = np.random.RandomState(7)
customers = pd.DataFrame(
    {
        "tenure_months": rng.randint(1, 72, ROWS),
        "monthly_charge": rng.gamma(9, 7, ROWS).round(2),
        "support_calls": rng.poisson(1.5, ROWS),
        "contract": rng.choice(["monthly", "one year", "two years"], ROWS, p=[0.55, 0.25, 0.2]),
        "payment": rng.choice(["card", "invoice", "transfer"], ROWS),
    },
    index=pd.RangeIndex(1001, 1001 + ROWS, name="customer_id"),
)
risk = (
    1.4 * (customers["contract"] == "monthly")
    + 0.5 * customers["support_calls"]
    + 0.02 * customers["monthly_charge"]
    - 0.04 * customers["tenure_months"]
    - 2.3
)
customers["churned"] = (risk + rng.logistic(size=ROWS) > 0).astype(int)
customers.loc[rng.rand(ROWS) < 0.04, "monthly_charge"] = np.nan
customers.to_csv(Path(__file__).with_name("customers.csv"))
