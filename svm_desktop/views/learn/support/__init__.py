"""Only support vectors matter: retraining without the other rows."""
