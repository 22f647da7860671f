"""One module for each query of `protocol/queries.py`. Each has `answer(evaluator, query)`, which returns data."""
