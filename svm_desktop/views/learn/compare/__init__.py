"""Compare: the current model beside a kept one and two baselines."""
