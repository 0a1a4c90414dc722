"""The live picture: rows, regions, boundary and margins, and the tools that edit them."""
