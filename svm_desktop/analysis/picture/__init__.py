"""What is drawn of a model: each row's part in it, planes through it and maps of them."""
