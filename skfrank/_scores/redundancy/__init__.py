"""mRMR, JMI and CMIM: greedy rankers that skip a column if earlier picks say the same."""
