"""The words in a column's name, which hint at its role."""

import re


def name_words(name: str) -> list[str]:
    """In lower case: “SalePrice_2020” has “sale” and “price”."""
    return re.findall(r"[^\W\d_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())
