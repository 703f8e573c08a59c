"""One module for each trainer or evaluator. Each imports its framework, so nothing here is imported unasked."""
