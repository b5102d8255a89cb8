"""The dataset that stands for each queue op, as code."""
