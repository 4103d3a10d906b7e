"""Which sources of data can a lender stop buying? From a CSV and a price list to a page.

The command line gives the same:

    skfrank report credit.csv --column-groups credit_prices.csv --output credit_sources.html
"""

from pathlib import Path

import pandas as pd

from skfrank import feature_report
from skfrank.datasets import load_credit, read_table

# The applicants, as a file of your own would hold them.
X, y = load_credit()
X.join(y).to_csv("credit.csv", index=False)

X, y = read_table("credit.csv", target="class")
listed = pd.read_csv(Path(__file__).with_name("credit_prices.csv"))  # the prices are made up
by_source = listed.groupby("group")
report = feature_report(
    X,
    y,
    column_groups=by_source["column"].agg(list).to_dict(),
    prices=by_source["price"].first().to_dict(),
)
print(report)
report.to_html("credit_sources.html")
