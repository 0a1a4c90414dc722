"""The window's frame and the services that every feature uses."""
