"""npushim for Python programs: the pytest plug-in, and what the wheel needs to start the commands."""
