"""The forms of the Data page. Each previews one edit of the table before it is made."""
