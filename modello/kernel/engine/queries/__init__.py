"""One module per question that a front end can ask. Each has `answer(evaluator, log, **arguments)` and returns data."""
