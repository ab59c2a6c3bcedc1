"""First run: three ways to a model."""
