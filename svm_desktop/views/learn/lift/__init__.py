"""Feature space: the rows lifted into three dimensions, where a flat plane cuts them."""
