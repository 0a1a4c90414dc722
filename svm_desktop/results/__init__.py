"""What is derived from a project, without Qt: its fit, scene, scores and advice."""
