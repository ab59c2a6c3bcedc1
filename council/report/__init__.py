"""The report. Code assembles it from the record, so no model can drop a dissent from it."""
