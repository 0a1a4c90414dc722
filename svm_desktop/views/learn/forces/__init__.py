"""Forces that balance: each α as a push on the band, and as a part of w."""
