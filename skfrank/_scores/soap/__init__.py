"""SOAP: how often the class changes along each column."""
