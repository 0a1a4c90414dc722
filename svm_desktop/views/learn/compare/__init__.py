"""Compare: the current model beside a pinned one and two baselines."""
