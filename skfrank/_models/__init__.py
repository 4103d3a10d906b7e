"""The paper's three classifiers, and shortcuts that predict with every prefix at once."""
